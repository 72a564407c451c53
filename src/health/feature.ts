import { compactCounts } from '../platform/rows/state-counts.ts';
import type { Feature } from '../ports/feature.ts';
import { homePage } from './pages/home.tsx';
import { searchPage } from './pages/search.tsx';
import { statusRoute } from './status.ts';

export const health: Feature = {
  upkeep: [compactCounts],
  routes: [statusRoute],
  pages: [
    { path: '', view: homePage },
    { path: '/search', view: searchPage },
  ],
  menu: [{ page: '', name: ['Home', 'Início'], place: 10 }],
  searchBoxes: [{ page: '/search', hint: ['Find an order or a payment', 'Achar um pedido ou pagamento'] }],
};
