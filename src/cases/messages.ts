import { messages } from '../platform/message.ts';

export const ALERT = messages('alert', {
  noStartTls: [
    'the mail server refused STARTTLS ({words}), so nothing was sent. Use smtps://, or add ?requireTLS=false to ALERT_SMTP_URL to send unencrypted',
    'o servidor de e-mail recusou o STARTTLS ({words}), então nada foi enviado. Use smtps://, ou acrescente ?requireTLS=false a ALERT_SMTP_URL para enviar sem criptografia',
  ],
});
