/** Whether a URL's host is this machine, so that what is sent to it crosses no network. */
export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(hostname);
}
