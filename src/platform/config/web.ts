import * as formats from './formats.ts';
import type { Reader } from './reader.ts';

/** An OpenID Connect provider, and Vigia's registration with it. */
export interface SignOn {
  issuer: string;
  clientId: string;
  clientSecret: string;
}

export function readWebSettings(reader: Reader, onHeroku: boolean) {
  const env = reader.read('web', {
    PORT: { format: formats.integer(0, 65_535), default: '3000', meaning: 'Where `vigia web` listens.' },
    BIND_ADDRESS: { format: formats.token, meaning: 'By default Vigia listens on every address.' },
    PUBLIC_URL: {
      format: formats.baseUrl,
      meaning: 'Alerts link to the console through it, and single sign-on returns to it.',
    },
    TRUSTED_PROXIES: {
      format: formats.integer(0, 10),
      default: '0',
      meaning:
        "How many proxies stand in front of Vigia, so that failed logins count against the client's address.",
    },
    OPERATORS: { format: formats.operators, meaning: 'A list of `name:password` pairs.' },
    OPERATOR_ROLES: {
      format: formats.operatorRoles,
      meaning:
        'A list of `name:role` pairs. The roles are `viewer`, `orders`, `payments` and `admin`. One of `OPERATORS` with no pair is an admin.',
    },
    SESSION_IDLE_TIMEOUT: {
      format: formats.duration('30d'),
      default: '2h',
      meaning: 'A session ends when it is unused for this long.',
    },
    // 12 hours: a long working day, and never the next one.
    SESSION_LIFETIME: {
      format: formats.duration('30d'),
      default: '12h',
      meaning: 'A session ends this long after its login.',
    },
  });
  return {
    port: env.PORT,
    host: env.BIND_ADDRESS,
    publicUrl: env.PUBLIC_URL,
    trustedProxies: onHeroku && !reader.isSet('TRUSTED_PROXIES') ? 1 : env.TRUSTED_PROXIES,
    // Heroku's router ends a request after 30 seconds.
    hasImpatientRouter: onHeroku,
    operators: env.OPERATORS ?? [],
    roles: env.OPERATOR_ROLES ?? [],
    signOn: readSignOn(reader),
    session: { idle: env.SESSION_IDLE_TIMEOUT, lifetime: env.SESSION_LIFETIME },
  };
}

function readSignOn({ read }: Reader): SignOn | undefined {
  const {
    OIDC_ISSUER: issuer,
    OIDC_CLIENT_ID: clientId,
    OIDC_CLIENT_SECRET: clientSecret,
  } = read('web', {
    OIDC_ISSUER: {
      format: formats.issuer,
      // Single sign-on lets in only those whom the roles name.
      needs: ['OIDC_CLIENT_ID', 'OIDC_CLIENT_SECRET', 'OPERATOR_ROLES'],
      meaning: "The provider's `https://` URL, for [single sign-on](../operating/console.md#single-sign-on).",
    },
    OIDC_CLIENT_ID: { format: formats.token, needs: ['OIDC_ISSUER'], meaning: "Vigia's id there." },
    OIDC_CLIENT_SECRET: { format: formats.token, needs: ['OIDC_ISSUER'], meaning: "Vigia's secret there." },
  });
  return issuer && clientId && clientSecret ? { issuer, clientId, clientSecret } : undefined;
}
