import { type Archive, isOn } from './archive.js';

/** What a cell's formatting says of its meaning. */
export interface Style {
  readonly struck: boolean;
  readonly isDate: boolean;
  /** A format such as `0000` shows a number with zeros before it, and then they are part of the name. */
  readonly digits: number;
}

/** The formats that Excel knows by number alone, East Asian ones included. */
const isBuiltInDate = (id: number): boolean =>
  (id >= 14 && id <= 17) || id === 22 || (id >= 27 && id <= 31) || id === 36 || (id >= 50 && id <= 58);

export interface Styles {
  readonly styles: readonly Style[];
  /** For each conditional format, whether it strikes text through. */
  readonly strikingFormats: readonly boolean[];
}

export async function readStyles(archive: Archive, path: string): Promise<Styles> {
  const strikingFormats: boolean[] = [];
  const [formats, struckFonts, styles] = [new Map<number, string>(), [] as boolean[], [] as Style[]];
  let section = '';
  await archive.read(path, {
    open(element, { numFmtId, formatCode, fontId, val }) {
      if (['numFmts', 'fonts', 'cellXfs', 'dxfs'].includes(element)) section = element;
      else if (section === 'numFmts') formats.set(Number(numFmtId), formatCode ?? '');
      else if (section === 'fonts' && element === 'font') struckFonts.push(false);
      else if (section === 'fonts' && element === 'strike')
        struckFonts[struckFonts.length - 1] = isOn(val ?? '1');
      else if (section === 'dxfs' && element === 'dxf') strikingFormats.push(false);
      else if (section === 'dxfs' && element === 'strike')
        strikingFormats[strikingFormats.length - 1] = isOn(val ?? '1');
      else if (section === 'cellXfs' && element === 'xf') {
        const code = formats.get(Number(numFmtId))?.slice(0, 255);
        styles.push({
          struck: struckFonts[Number(fontId)] ?? false,
          isDate:
            code === undefined
              ? isBuiltInDate(Number(numFmtId))
              : /[dy]|mmm/i.test(code.replace(/"[^"]*"|\[[^\]]*\]|\\.|general/gi, '')),
          digits: code !== undefined && /^0+$/.test(code) ? code.length : 0,
        });
      }
    },
    close(element) {
      if (element === section) section = '';
    },
  });
  return { styles, strikingFormats };
}
