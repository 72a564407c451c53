// The package has no types. This is as much of it as Vigia uses.
declare module 'saxen' {
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      handle: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): this;
    on(event: 'text', handle: (text: string, decode: Decode) => void): this;
    on(event: 'closeTag' | 'cdata', handle: (text: string) => void): this;
    write(xml: string): this;
    end(): void;
  }
}
