// The error by which a page script declines a request. The core turns its code into a message for the agent.

export class Refusal extends Error {
  /** @param {string} code @param {object} details */
  constructor(code, details = {}) {
    super(code);
    this.details = details;
  }
}
