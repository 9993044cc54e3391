/** The chosen theme. What a style sheet cannot colour, such as WebGL or a diagram, follows `isDark`. */
import { computed, signal } from "@preact/signals";

export const theme = signal(localStorage.getItem("theme") ?? "system");
theme.subscribe((name) => {
  localStorage.setItem("theme", name);
  document.documentElement.dataset.theme = name;
});

const system = matchMedia("(prefers-color-scheme: dark)");
const prefersDark = signal(system.matches);
system.onchange = () => (prefersDark.value = system.matches);

export const isDark = computed(() =>
  theme.value === "system" ? prefersDark.value : theme.value === "dark",
);
