import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/icon";
import type { Transcript } from "./conversation";
import type { Entry } from "./entries";

const blockSize = 20;
/** How far beyond the visible part a block is still drawn, and older messages are fetched. */
const reach = "1500px";

type Root = RefObject<HTMLDivElement | null>;

interface Props {
  element: Root;
  transcript: Transcript;
  loadOlder: () => void;
  show: (entry: Entry) => ComponentChildren;
  /** What follows the entries. */
  children: ComponentChildren;
}

/**
 * Draws only the blocks of entries that are near the view, so the cost of scrolling does not grow with the
 * conversation. The scroll position counts from the bottom, so loading older messages moves nothing.
 */
export function Scroller({ element, transcript, loadOlder, show, children }: Props) {
  const [away, setAway] = useState(false);
  const { entries, earlier, hasOlder } = transcript;
  const blocks = Map.groupBy(entries, (_, index) => Math.floor((index - earlier) / blockSize));
  return (
    <div class="transcript">
      <div ref={element} class="scroll" onScroll={(event) => setAway(event.currentTarget.scrollTop < -400)}>
        <div class="lines" role="log" aria-label="Messages" aria-live={away ? "off" : "polite"}>
          {hasOlder && <Older key={`older ${earlier}`} root={element} load={loadOlder} />}
          {[...blocks].map(([number, block]) => (
            <Block key={number} root={element} draw={() => block.map(show)} />
          ))}
          {children}
        </div>
      </div>
      {away && (
        <button type="button" class="latest" onClick={() => element.current?.scrollTo({ top: 0 })}>
          <Icon name="down" /> Latest
        </button>
      )}
    </div>
  );
}

/** Returns a ref, and reports whenever its element comes within reach or leaves it. */
function useReach<T extends Element>(root: Root, report: (entry: IntersectionObserverEntry) => void) {
  const target = useRef<T>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((all) => all.forEach(report), { root: root.current, rootMargin: reach });
    if (target.current) observer.observe(target.current);
    return () => observer.disconnect();
  }, []);
  return target;
}

function Block({ root, draw }: { root: Root; draw: () => ComponentChildren }) {
  const [height, setHeight] = useState<number>();
  const target = useReach<HTMLDivElement>(root, ({ isIntersecting, boundingClientRect }) =>
    setHeight(isIntersecting ? undefined : boundingClientRect.height),
  );
  return (
    <div ref={target} class="block" style={{ height: height ? `${height}px` : "" }}>
      {!height && draw()}
    </div>
  );
}

function Older({ root, load }: { root: Root; load: () => void }) {
  const target = useReach<HTMLButtonElement>(root, ({ isIntersecting }) => isIntersecting && load());
  return (
    <button ref={target} type="button" class="quiet older" onClick={load}>
      Load older messages
    </button>
  );
}
