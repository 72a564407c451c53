import { messages } from '../../platform/message.ts';

export const ALERT = messages('alert', {
  noStartTls: [
    'the mail server refused STARTTLS ({words}), so nothing was sent. Use smtps://, or add ?requireTLS=false to ALERT_SMTP_URL to send unencrypted',
    'o servidor de e-mail recusou o STARTTLS ({words}), então nada foi enviado. Use smtps://, ou acrescente ?requireTLS=false a ALERT_SMTP_URL para enviar sem criptografia',
  ],
  leftOut: [
    'the mail server refused {recipients} ({words}), and took the mail for the others',
    'o servidor de e-mail recusou {recipients} ({words}), e aceitou a mensagem para os demais',
  ],
  unconfirmed: [
    'HTTP {status}, which does not say that the message was posted',
    'HTTP {status}, sem confirmar que a mensagem foi publicada',
  ],
});
