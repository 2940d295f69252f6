/** curl's options for HTTP. An unknown one is an error, since the word after it may be its value or the URL. */
import { didYouMean } from "../base/nearest.ts";
import { wordSet } from "../english/words.ts";
import { badImport, type Field } from "./sample.ts";

/** Each is a long name, and after a slash its letter. */
const WITH_VALUE = wordSet(`
  abstract-unix-socket alt-svc aws-sigv4 cacert capath cert/E cert-type ciphers config/K connect-timeout connect-to
  continue-at/C cookie/b cookie-jar/c create-file-mode crlfile curves data/d data-ascii data-binary data-raw
  data-urlencode delegation dns-interface dns-ipv4-addr dns-ipv6-addr dns-servers doh-url dump-header/D ech egd-file
  engine etag-compare etag-save expect100-timeout form/F form-string happy-eyeballs-timeout-ms haproxy-clientip
  header/H hsts interface ip-tos json keepalive-cnt keepalive-time key key-type libcurl limit-rate local-port
  max-filesize max-redirs max-time/m netrc-file noproxy oauth2-bearer output/o output-dir parallel-max pass
  pinnedpubkey preproxy proto proto-default proto-redir proxy/x proxy-cacert proxy-capath proxy-cert proxy-cert-type
  proxy-ciphers proxy-crlfile proxy-header proxy-key proxy-key-type proxy-pass proxy-pinnedpubkey proxy-service-name
  proxy-tls13-ciphers proxy-user/U proxy1.0 random-file range/r rate referer/e request/X request-target resolve
  retry retry-delay retry-max-time service-name socks4 socks4a socks5 socks5-hostname speed-limit/Y speed-time/y
  stderr time-cond/z tls-max tls13-ciphers tlsauthtype tlspassword tlsuser trace trace-ascii trace-config
  unix-socket upload-file/T url url-query user/u user-agent/A variable write-out/w`);

const SWITCHES = wordSet(`
  alpn anyauth basic buffer/N ca-native cert-status clobber compressed create-dirs crlf digest disable/q
  disallow-username-in-url doh-cert-status doh-insecure fail/f fail-early fail-with-body false-start follow
  form-escape get/G globoff/g haproxy-protocol head/I help/h http0.9 http1.0/0 http1.1 http2 http2-prior-knowledge
  http3 http3-only ignore-content-length include/i insecure/k ipv4/4 ipv6/6 junk-session-cookies/j keepalive
  location/L location-trusted manual/M negotiate netrc/n netrc-optional next/: npn ntlm ntlm-wb out-null parallel/Z
  parallel-immediate path-as-is post301 post302 post303 progress-bar/# progress-meter proxy-anyauth proxy-basic
  proxy-ca-native proxy-digest proxy-http2 proxy-insecure proxy-negotiate proxy-ntlm proxy-tlsv1 proxytunnel/p raw
  remote-header-name/J remote-name/O remote-name-all remote-time/R remove-on-error retry-all-errors
  retry-connrefused sessionid show-error/S show-headers silent/s skip-existing ssl ssl-allow-beast
  ssl-auto-client-cert ssl-no-revoke ssl-reqd ssl-revoke-best-effort sslv2/2 sslv3/3 styled-output
  suppress-connect-headers tcp-fastopen tcp-nodelay tlsv1/1 tlsv1.0 tlsv1.1 tlsv1.2 tlsv1.3 tr-encoding trace-ids
  trace-time verbose/v version/V xattr`);

const OPTIONS = [...WITH_VALUE, ...SWITCHES].map((entry) => {
  const [name = "", letter] = entry.split("/");
  return { name, letter, takesValue: WITH_VALUE.has(entry) };
});

type Option = (typeof OPTIONS)[number];

/** curl accepts any start of a long name that is not ambiguous. */
function findLong(name: string): Option | undefined {
  const starting = OPTIONS.filter((option) => option.name.startsWith(name));
  return starting.find((option) => option.name === name) ?? (starting.length === 1 ? starting[0] : undefined);
}

function unknownOption(where: string, option: string): Error {
  const names = OPTIONS.map(({ name }) => `--${name}`);
  const advice = option.startsWith("--") ? didYouMean(option, names) : "";
  return badImport(`${where}: ${option} is not a curl option that Reins knows.${advice}`, {
    subtype: "unknown_curl_option",
    hint: "Correct it, or remove it with its value.",
  });
}

/** Gives each option by its long name, in order. A word that is no option is a `url`. */
export function parseCurlOptions(words: string[], where: string): Field[] {
  const rest = words.toReversed();

  function read({ name, takesValue }: Option, attached?: string): Field {
    const value = takesValue ? (attached ?? rest.pop()) : "";
    if (value === undefined) throw badImport(`${where}: the command is cut off, since --${name} has no value.`);
    return { name, value };
  }

  function readLong(word: string): Field[] {
    const [, name = "", attached] = /^--([^=\s]*)(?:[=\s](.*))?$/s.exec(word) ?? [];
    if (!name || (name.startsWith("no-") && findLong(name.slice(3))?.takesValue === false)) return [];
    const option = findLong(name.replace(/^expand-/, ""));
    if (!option) throw unknownOption(where, `--${name}`);
    return [read(option, attached)];
  }

  function readLetters(word: string): Field[] {
    const options: Field[] = [];
    for (let at = 1; at < word.length; at++) {
      const option = OPTIONS.find(({ letter }) => letter === word[at]);
      if (!option) throw unknownOption(where, `-${word[at]}`);
      options.push(read(option, word.slice(at + 1) || undefined));
      if (option.takesValue) break;
    }
    return options;
  }

  const options: Field[] = [];
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word.startsWith("--")) options.push(...readLong(word));
    else if (word.startsWith("-")) options.push(...readLetters(word));
    else options.push({ name: "url", value: word });
  }
  return options;
}
