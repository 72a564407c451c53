import * as oidc from 'openid-client';
import { everyName, operatorNamed, signOnNames, strayRolesWarning } from '../../platform/people.ts';
import {
  askAsClient,
  CALLBACK_PATH,
  describeSignOnError,
  discoverProvider,
  refusesClient,
} from '../../platform/sign-on.ts';
import { type Check, fail, ok, warn } from './check.ts';

export const accessChecks: Record<string, Check> = {
  Operators({ settings: { web } }) {
    const people = everyName(web).map((name) => `${name} (${operatorNamed(web, name).roles.join(', ')})`);
    if (people.length === 0) return warn('OPERATORS is unset, so nobody can log in');
    const strays = strayRolesWarning(web);
    return strays ? warn(strays) : ok(people.join(', '));
  },

  async 'Single sign-on'({ settings: { web } }) {
    if (!web.signOn) return undefined;
    if (signOnNames(web).length === 0) return fail('lets nobody in: OPERATOR_ROLES names no e-mail address');
    const callback = `${web.publicUrl ?? 'https://your-host'}${CALLBACK_PATH}`;
    try {
      // A provider checks the client before the code, so a made-up code tests the secret and logs nobody in.
      await askAsClient(await discoverProvider(web.signOn), (config) =>
        oidc.genericGrantRequest(config, 'authorization_code', {
          code: 'vigia-doctor',
          code_verifier: oidc.randomPKCECodeVerifier(),
          redirect_uri: callback,
        }),
      );
      return fail('the provider took a made-up code');
    } catch (error) {
      const reason = describeSignOnError(error);
      if (refusesClient(error)) return fail('the provider refuses OIDC_CLIENT_ID or OIDC_CLIENT_SECRET');
      if (!(error instanceof oidc.ResponseBodyError)) return fail(`OIDC_ISSUER could not be used: ${reason}`);
      return reason === 'invalid_grant'
        ? ok(`the provider takes the client's secret; its redirect URI must be ${callback}`)
        : warn(`the provider answered ${reason}, which does not show whether it takes the client's secret`);
    }
  },
};
