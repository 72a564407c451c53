import type { Express, Request, RequestHandler, Response, Router } from 'express';
import type { Operator, OperatorRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { ConsolePage, View, Visit } from './page.ts';

/** What a part of the console needs to add its own routes. */
export interface Kit {
  /** Adds a page, at a path under `/console`. */
  page: (path: string, page: ConsolePage, role?: OperatorRole) => void;
  /** Every page that was added. */
  pages: Router;
  visitOf: (request: Request, response: Response, here?: string) => Visit;
  /** Answers with a view, inside the layout. */
  show: (response: Response, visit: Visit, view: View) => void;
  operatorOf: (response: Response) => Operator;
  /** Also refuses a form that was shown to another operator. */
  readForm: RequestHandler[];
}

/** Adds what is neither a plain page nor a plain button, such as an upload. */
export type Mount = (app: Express, ctx: Runtime, kit: Kit) => void;
