/** The assistant's Markdown as elements. No string is ever parsed as HTML. */
import type { MarkedToken, Token, Tokens } from "marked";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { unescapeMarkdown } from "../../core/reply/escape.ts";
import { lexMarkdown } from "../../core/reply/lexer.ts";

const SAFE_LINK = /^(https?:\/\/|mailto:|tel:)/i;

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => nodesOf(lexMarkdown(text)), [text]);
  return (
    <div class="markdown" dir="auto">
      {content}
    </div>
  );
}

function nodesOf(tokens: Token[]): ComponentChildren {
  return tokens.map((token) => nodeOf(token as MarkedToken));
}

function nodeOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{nodesOf(token.tokens)}</p>;
    case "heading":
      return <p class="markdown-heading">{nodesOf(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{nodesOf(token.tokens)}</blockquote>;
    case "code":
      return <pre>{token.text}</pre>;
    case "hr":
      return <hr />;
    case "list": {
      const items = token.items.map((item) => <li>{nodesOf(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return tableOf(token);
    case "strong":
      return <strong>{nodesOf(token.tokens)}</strong>;
    case "em":
      return <em>{nodesOf(token.tokens)}</em>;
    case "del":
      return <del>{nodesOf(token.tokens)}</del>;
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
      return <br />;
    // Loading an image would tell its host that the chat was read, so it is only a link.
    case "image":
      return linkTo(token, token.text || token.href);
    case "link":
      return linkTo(token, nodesOf(token.tokens));
    case "text":
      return token.tokens ? nodesOf(token.tokens) : unescapeMarkdown(token.raw);
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

function linkTo(
  { href, raw }: Tokens.Link | Tokens.Image,
  words: ComponentChildren,
): ComponentChildren {
  if (!SAFE_LINK.test(href)) return raw;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {words}
    </a>
  );
}

function tableOf({ header, rows }: Tokens.Table): VNode {
  return (
    <table tabIndex={0}>
      <thead>
        <tr>
          {header.map((cell) => (
            <th>{nodesOf(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{nodesOf(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
