import { type PointerEvent, type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { Layout } from './layout.js';

/** Text is still read with ease at this scale. A graph that would need less scrolls instead. */
const LEGIBLE = 0.8;
const [LEAST, MOST] = [0.1, 2];

interface Viewport {
  readonly scale: number;
  readonly zoomBy: (factor: number) => void;
  /** Goes between all of the graph, however small, and the legible scale. */
  readonly toggleFit: () => void;
  readonly onPointerDown: (event: PointerEvent) => void;
}

/** Zooms and pans a scrolling frame. The `anchor` box stays in view, and in its place when the layout changes. */
export function useViewport(
  frame: RefObject<HTMLDivElement | null>,
  layout: Layout | undefined,
  anchor: string | undefined,
): Viewport {
  const [room, setRoom] = useState({ width: 0, height: 0 });
  const [zoom, setZoom] = useState<number | null>(null);
  const whole = layout
    ? Math.min((room.width - 2) / layout.width, (room.height - 2) / layout.height, 1.1)
    : 1;
  const scale = zoom ?? Math.max(whole, LEGIBLE);
  const zoomBy = (factor: number): void =>
    setZoom((old) => Math.min(MOST, Math.max(LEAST, (old ?? scale) * factor)));

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setRoom({ width: element.offsetWidth, height: element.offsetHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [frame]);

  useEffect(() => {
    const element = frame.current;
    const onWheel = (event: WheelEvent): void => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150));
    };
    element?.addEventListener('wheel', onWheel, { passive: false });
    return () => element?.removeEventListener('wheel', onWheel);
  });

  const last = useRef<{ layout: Layout; scale: number }>(null);
  useLayoutEffect(() => {
    const [element, old] = [frame.current, last.current];
    if (!element || !layout || room.width === 0) return;
    last.current = { layout, scale };
    const [box, was] = [layout, old?.layout].map((one) => one?.boxes.get(anchor ?? ''));
    const { clientWidth: width, clientHeight: height, scrollLeft, scrollTop } = element;
    if (zoom !== null && old?.layout === layout && old.scale !== scale) {
      const ratio = scale / old.scale;
      element.scrollTo(
        (scrollLeft + width / 2) * ratio - width / 2,
        (scrollTop + height / 2) * ratio - height / 2,
      );
      return;
    }
    if (!box) return;
    const place = (start: number, size: number, extent: number, kept: number | null): number => {
      const margin = Math.min(48, (extent - size * scale) / 2);
      const offset = kept ?? (extent - size * scale) / 2;
      return start * scale - Math.max(margin, Math.min(extent - size * scale - margin, offset));
    };
    element.scrollTo(
      place(box.x, box.width, width, was && old ? was.x * old.scale - scrollLeft : null),
      place(box.y, box.height, height, was && old ? was.y * old.scale - scrollTop : null),
    );
  }, [frame, layout, scale, zoom, anchor, room]);

  const onPointerDown = ({ target, button, pointerType }: PointerEvent): void => {
    if (button !== 0 || pointerType !== 'mouse' || (target as Element).closest('.box, .line, .fold')) return;
    if (target === frame.current) return;
    const drag = new AbortController();
    const { signal } = drag;
    addEventListener('pointermove', (move) => frame.current?.scrollBy(-move.movementX, -move.movementY), {
      signal,
    });
    addEventListener('pointerup', () => drag.abort(), { signal });
  };
  const toggleFit = (): void => setZoom(zoom === null && whole < LEGIBLE ? whole : null);
  return { scale, zoomBy, toggleFit, onPointerDown };
}
