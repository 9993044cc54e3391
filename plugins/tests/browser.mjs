// Gives Node the few browser globals that the tested code uses.
import { JSDOM } from "jsdom";

const { window } = new JSDOM("<!doctype html><body></body>", { pretendToBeVisual: true });
const { document, HTMLElement, NodeFilter, Text } = window;
Object.assign(globalThis, { window, document, HTMLElement, NodeFilter, Text });
