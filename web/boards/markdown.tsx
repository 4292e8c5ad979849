import { memo, type ReactNode } from "react";
import Renderer, { type Components } from "react-markdown";
import gfm from "remark-gfm";

const link = (href: string | undefined, children: ReactNode): ReactNode => (
  <a href={href} target="_blank" rel="noreferrer" className="inline-link">
    {children}
  </a>
);

const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  input: ({ checked }) => <input type="checkbox" disabled checked={checked} aria-label="Done" />,
  // Fetching it would tell its host who is reading.
  img: ({ src, alt }) => link(src, alt || "Image"),
};

const PROSE = [
  "wrap-anywhere min-w-0 space-y-2 [&_p]:whitespace-pre-line",
  "[&_:is(h1,h2,h3,h4,h5,h6):not(:first-child)]:pt-1 [&_:is(h1,h2,h3,h4,h5,h6,strong)]:font-semibold",
  "[&_:is(ul,ol)]:space-y-0.5 [&_:is(ul,ol)]:pl-5 [&_li]:marker:text-faint [&_ol]:list-decimal [&_ul]:list-disc",
  "[&_.task-list-item]:list-none [&_input]:mr-1 [&_input]:-ml-5 [&_input]:align-middle",
  "[&_blockquote]:border-l-2 [&_blockquote]:pl-3 [&_blockquote]:text-muted",
  "[&_:is(td,th)]:border [&_:is(td,th)]:px-2 [&_:is(td,th)]:py-1 [&_th]:text-left",
  "[&_code]:text-xs [&_:not(pre)>code]:rounded [&_:not(pre)>code]:bg-active [&_:not(pre)>code]:px-1",
  "[&_pre]:whitespace-pre-wrap [&_pre]:rounded-lg [&_pre]:bg-hover [&_pre]:p-3",
].join(" ");

/** HTML in the text shows as text. */
export default memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className={PROSE}>
      <Renderer components={COMPONENTS} remarkPlugins={[gfm]}>
        {text}
      </Renderer>
    </div>
  );
});
