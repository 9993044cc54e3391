import { Signal } from "@preact/signals";

export class Observable<Value> extends Signal<Value> {
  set(value: Value): void {
    this.value = value;
  }
}
