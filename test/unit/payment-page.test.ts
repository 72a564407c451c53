import { expect, test } from 'vitest';
import { whyNoSale } from '../../src/payments/pages/payment.tsx';

const visit = { say: (english) => english, time: () => 'noon' };

test('a note on an ambiguous payment does not hide that the acquirer has answered', () => {
  const history = [
    { from: 'authorizing', to: 'ambiguous', cause: 'no-answer' },
    { from: 'ambiguous', to: 'ambiguous', cause: 'query-missed' },
    { from: 'ambiguous', to: 'ambiguous', cause: 'statement' },
  ];
  expect(whyNoSale(visit, history)).toBe('The acquirer showed none when it was asked at noon.');
  expect(whyNoSale(visit, history.slice(0, 1))).toContain('has not answered');
});
