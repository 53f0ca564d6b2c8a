import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  consistencyRanges,
  inclusionRanges,
  leafHash,
  newSigningKey,
  openCheckpoint,
  openNote,
  parseSigningKey,
  parseVerifierKey,
  rootOf,
  signCheckpoint,
  signNote,
  verifyConsistency,
  verifyInclusion,
} from '#merkle';
import { describeWithMerkleVectors, MERKLE } from '../support/shared.js';

const bytes = (text: string) => Buffer.from(text, 'base64');
const hashesOf = (leaves: Buffer[], ranges) =>
  ranges.map(({ start, end }) => rootOf(leaves.slice(start, end)));

describeWithMerkleVectors('the public vectors', () => {
  const vectors = (name: string) =>
    readFileSync(`${MERKLE}/${name}.ndjson`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map((one) => ({ ...one, proof: (one.proof ?? []).map(bytes) }));
  // The leaves that the vectors' trees are made of.
  const leaves = ['', '00', '10', '2021', '3031', '40414243', '5051525354555657']
    .concat('606162636465666768696a6b6c6d6e6f')
    .map((hex) => leafHash(Buffer.from(hex, 'hex')));

  test('inclusion: exactly the bad proofs are refused, and the good ones are the ones that we make', () => {
    const all = vectors('inclusion');
    expect(all).toHaveLength(98);
    for (const { leafIdx, treeSize, root, leafHash: leaf, proof, desc, wantErr } of all) {
      const holds = verifyInclusion({ size: treeSize, root: bytes(root) }, leafIdx, bytes(leaf), proof);
      expect([desc, holds]).toEqual([desc, !wantErr]);
      if (!wantErr) expect(hashesOf(leaves, inclusionRanges(leafIdx, treeSize))).toEqual(proof);
    }
  });

  test('consistency: likewise', () => {
    const all = vectors('consistency');
    expect(all).toHaveLength(98);
    for (const { size1, size2, root1, root2, proof, desc, wantErr } of all) {
      const old = { size: size1, root: bytes(root1) };
      const holds = verifyConsistency(old, { size: size2, root: bytes(root2) }, proof);
      expect([desc, holds]).toEqual([desc, !wantErr]);
      if (!wantErr) expect(hashesOf(leaves, consistencyRanges(size1, size2))).toEqual(proof);
    }
  });
});

test('in every tree up to 40 leaves, each proof holds, and fails for another leaf or history', () => {
  const leaves = Array.from({ length: 40 }, (_, index) => leafHash(Buffer.of(index)));
  const other = leafHash(Buffer.from('other'));
  const head = (some: Buffer[]) => ({ size: some.length, root: rootOf(some) });
  for (let size = 1; size <= leaves.length; size++) {
    const tree = head(leaves.slice(0, size));
    for (let index = 0; index < size; index++) {
      const path = hashesOf(leaves, inclusionRanges(index, size));
      const proof = hashesOf(leaves, consistencyRanges(index + 1, size));
      const old = leaves.slice(0, index + 1);
      expect([
        verifyInclusion(tree, index, leaves[index], path),
        verifyInclusion(tree, index, other, path),
        verifyConsistency(head(old), tree, proof),
        verifyConsistency(head(old.with(0, other)), tree, proof),
      ]).toEqual([true, false, true, false]);
    }
  }
});

describe('signed notes', () => {
  const key = parseSigningKey(newSigningKey('bank.example/varve'));
  const stranger = parseSigningKey(newSigningKey('bank.example/varve'));
  const tree = { size: 12, root: leafHash(Buffer.of()) };

  test("a key's id and a checkpoint's lines are as C2SP says", () => {
    const [, name, id, encoded] = /^(.*?)\+(.*?)\+(.*)$/.exec(key.verifier.text)!;
    expect(id).toBe(hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), bytes(encoded)])).slice(0, 8));
    const note = signCheckpoint(tree, key);
    expect(note).toMatch(/^bank.example\/varve\n12\n\S{44}\n\n— bank.example\/varve \S{92}\n$/);
    expect(openCheckpoint(note, parseVerifierKey(key.verifier.text))).toEqual({ origin: name, ...tree });
  });

  test('no character of a note can change', () => {
    const note = signNote('One\n\ntwo é\n', key);
    expect(openNote(note, key.verifier)).toBe('One\n\ntwo é\n');
    for (let at = 0; at < note.length; at++) {
      const changed = note.slice(0, at) + String.fromCharCode(note.charCodeAt(at) ^ 1) + note.slice(at + 1);
      expect(() => openNote(changed, key.verifier)).toThrow(/signed|signature/);
    }
  });

  test('the signature of another key is ignored, and is not enough', () => {
    const cosigned = signNote('Text\n', stranger) + signNote('Text\n', key).split('\n\n')[1];
    expect(openNote(cosigned, key.verifier)).toBe('Text\n');
    expect(() => openNote(signNote('Text\n', stranger), key.verifier)).toThrow('and not by');
  });

  test.each(['012', '-1', '1e3', '9007199254740993'])('%s is no size', (size) => {
    const note = signNote(`bank.example/varve\n${size}\n${tree.root.toString('base64')}\n`, key);
    expect(() => openCheckpoint(note, key.verifier)).toThrow('not a checkpoint');
  });

  test('a key that is private, mistyped or badly named is refused', () => {
    expect(() => parseVerifierKey(newSigningKey('a'))).toThrow('This is the private key');
    expect(() => parseVerifierKey(`x${key.verifier.text}`)).toThrow('not a public key');
    expect(() => parseSigningKey(key.verifier.text)).toThrow('not a signing key');
    expect(() => newSigningKey('two words')).toThrow('space');
  });
});
