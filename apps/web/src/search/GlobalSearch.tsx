import { type ReactNode, useEffect, useRef } from 'react';
import { useLocation } from 'wouter';
import { nodeParams, useHref } from '../url/params.js';
import { Finder } from './Finder.js';

export function GlobalSearch(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [, navigate] = useLocation();
  const href = useHref();
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select');
      if (event.key === '/' ? isTyping : !(event.key === 'k' && (event.ctrlKey || event.metaKey))) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <Finder
      label="Search datasets, jobs, fields and terms"
      sought={['DATASET', 'JOB', 'FIELD', 'TERM']}
      shortcut="/"
      inputRef={input}
      onPick={({ node, term }) =>
        navigate(node ? href('/graph', nodeParams(node)) : href('/glossary', { id: term?.id }))
      }
    />
  );
}
