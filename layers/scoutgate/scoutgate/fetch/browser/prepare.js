// Runs in every frame before the page's own scripts.
(() => {
  // A closed shadow root would hide its text from the reader.
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };

  // Content that waits to come into view loads at once, if it is within about twenty screens.
  window.IntersectionObserver = class extends IntersectionObserver {
    constructor(callback, options) {
      // Observers with a margin below zero track the reading position, for a table of contents.
      const loads = !String(options?.rootMargin).includes("-");
      super(callback, loads ? { ...options, rootMargin: "20000px 0px" } : options);
    }
  };

  // A full script heap crashes the tab, but a buffer that cannot be had only throws. inspect.js reports the mark.
  const markIfOutOfMemory = ({ error, reason }) => {
    const thrown = error ?? reason;
    if (thrown instanceof RangeError && /allocation failed|could not allocate|out of memory/i.test(thrown.message)) {
      document.documentElement.toggleAttribute("data-scoutgate-out-of-memory", true);
    }
  };
  addEventListener("error", markIfOutOfMemory);
  addEventListener("unhandledrejection", markIfOutOfMemory);

  // WebRTC sends UDP, which no proxy sees. A browser that the gateway starts has flags against it as well.
  // Without service workers, a page makes its requests itself, where they are intercepted.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;
  delete Navigator.prototype.serviceWorker;
})();
