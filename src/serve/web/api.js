// Talking to the service.

import { byId } from "./dom.js";

/** What the service refused, in its words. */
export class ApiError extends Error {
  /**
   * @param {{ error: string, place?: string | null, message?: string, hint?: string | null }} told
   * @param {number} status
   */
  constructor({ error, place, message, hint }, status) {
    super(error);
    this.status = status;
    /** The field of the request that is wrong. */
    this.place = place ?? "";
    /** The words to show beside that field. */
    this.cause = [message, hint].filter(Boolean).join(" ");
  }
}

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem("token", token);

/**
 * Posts `body` if there is one.
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
export async function request(path, body, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new ApiError(await response.json(), response.status);
  const notes = response.headers.get("Starbalance-Notes");
  if (notes) byId("notes").textContent = notes;
  return response;
}

/**
 * @param {Parameters<typeof request>} given
 * @returns {Promise<any>}
 */
export const ask = async (...given) => (await request(...given)).json();

/**
 * The content of a report. The service has escaped all that users wrote in it.
 * @param {string} page
 */
export const contentOf = (page) => page.slice(page.indexOf("<main>") + "<main>".length, page.lastIndexOf("</main>"));
