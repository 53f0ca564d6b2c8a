import { layOut, type LayoutRequest } from './layout.js';

addEventListener('message', ({ data }: MessageEvent<LayoutRequest>) => postMessage(layOut(data)));
