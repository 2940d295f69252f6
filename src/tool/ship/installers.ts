/** The files with which people install a release: a shell script, a Homebrew formula and a Scoop manifest. */
import { shellLine, splitWords, stripControlChars, variableName } from "../../base/text.ts";
import { type File, jsonText } from "./files.ts";
import type { About } from "./package.ts";
import type { BuildTarget } from "./targets.ts";

export interface Archive {
  target: BuildTarget;
  name: string;
  sha256: string;
}

export interface Release extends About {
  /** The URL of the folder that the archives will be in, without a final slash. */
  downloadUrl: string;
  archives: Archive[];
}

/** Each is written only if the release has an archive that it could install. */
export function installerFiles(release: Release): File[] {
  const select = (wanted: (target: BuildTarget) => boolean) => release.archives.filter(({ target }) => wanted(target));
  const installers = [
    { name: "install.sh", write: installScript, archives: select(({ system }) => system !== "windows") },
    // Homebrew on Linux needs glibc.
    {
      name: `${formulaName(release.bin)}.rb`,
      write: formula,
      archives: select(({ system, musl }) => system !== "windows" && !musl),
    },
    { name: `${release.bin}.json`, write: scoopManifest, archives: select(({ system }) => system === "windows") },
  ];
  return installers
    .filter(({ archives }) => archives.length)
    .map(({ name, write, archives }) => [name, write({ ...release, archives })]);
}

/** The checksums are in the script, so that a server which is given in place of the first cannot change the program. */
function installScript({ bin, version, downloadUrl, archives }: Release): string {
  const prefix = variableName(bin).replace(/^\d/, "_$&");
  const cases = archives.map(({ target, name, sha256 }) => `    ${target.name}) archive=${name} checksum=${sha256} ;;`);
  return `#!/bin/sh
# Installs ${bin} ${version} and its read-only twin, ${bin}-ro.
#   ${prefix}_INSTALL_DIR    where to put them. The default is ~/.local/bin.
#   ${prefix}_DOWNLOAD_URL   where the archives are. An archive beside this script is used without a download.
set -eu

fail() {
  echo "${bin} was not installed: $1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

detect_target() {
  case "$(uname -m)" in
    x86_64 | amd64) processor=x64 ;;
    aarch64 | arm64) processor=arm64 ;;
    *) processor=$(uname -m) ;;
  esac
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  target=$system-$processor
  if [ "$system" = linux ] && ldd --version 2>&1 | grep -q musl; then target=$target-musl; fi
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  elif has wget; then
    wget -q -O "$2" "$1"
  else
    fail "it needs curl or wget."
  fi
}

sha256() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Nothing runs until the last line, so a script that was only partly downloaded does nothing.
main() {
  detect_target
  case "$target" in
${cases.join("\n")}
    *) fail "this release has no build for $target." ;;
  esac
  default_url=${shellLine([downloadUrl])}
  url=\${${prefix}_DOWNLOAD_URL:-$default_url}/$archive
  folder=\${${prefix}_INSTALL_DIR:-$HOME/.local/bin}

  # The work is done in the target folder, so that the last step is a rename.
  mkdir -p "$folder"
  work=$(mktemp -d "$folder/.${bin}.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  if [ -f "$0" ] && [ -f "$(dirname "$0")/$archive" ]; then
    cp "$(dirname "$0")/$archive" "$work/archive"
  else
    download "$url" "$work/archive" || fail "$url cannot be downloaded."
  fi
  has sha256sum || has shasum || fail "it needs sha256sum or shasum."
  [ "$(sha256 <"$work/archive")" = "$checksum" ] || fail "the checksum of $archive is wrong."
  mkdir "$work/files"
  (cd "$work/files" && tar -xzf ../archive)
  "$work/files/${bin}" --help >/dev/null || fail "it does not start here. With musl, it needs libstdc++ and libgcc."

  for name in ${bin} ${bin}-ro; do
    [ ! -d "$folder/$name" ] || fail "$folder/$name is a folder."
  done
  mv -f "$work/files/${bin}" "$folder/${bin}"
  ln -sf ${bin} "$folder/${bin}-ro"
  echo "Installed ${bin} ${version} in $folder."
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "Add $folder to PATH." ;;
  esac
}

main
`;
}

/** Homebrew derives the class's name from the file's, and a class cannot start with a digit. */
const formulaName = (bin: string) => splitWords(bin.toLowerCase()).join("-").replace(/^\d/, "cli-$&");

/** In a Ruby string, `#` can start an interpolation. */
const rubyString = (text: string) =>
  `"${stripControlChars(text)
    .replace(/\s+/g, " ")
    .replace(/["\\]|#(?=[{$@])/g, "\\$&")}"`;

const HOMEBREW_SYSTEMS = { darwin: "on_macos", linux: "on_linux" };
const HOMEBREW_PROCESSORS = { arm64: "on_arm", x64: "on_intel" };

function formula({ bin, version, description, homepage, license, downloadUrl, archives }: Release): string {
  const className = formulaName(bin).replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());
  const processorBlock = ({ target, name, sha256 }: Archive) => `    ${HOMEBREW_PROCESSORS[target.processor]} do
      url ${rubyString(`${downloadUrl}/${name}`)}
      sha256 "${sha256}"
    end
`;
  const systemBlocks = Object.entries(HOMEBREW_SYSTEMS).flatMap(([system, keyword]) => {
    const blocks = archives.filter(({ target }) => target.system === system).map(processorBlock);
    return blocks.length ? [`  ${keyword} do\n${blocks.join("")}  end\n`] : [];
  });
  // Homebrew takes only an SPDX identifier as text. npm also allows expressions and "UNLICENSED".
  const isIdentifier = license && /^[\w.+-]+$/.test(license) && license !== "UNLICENSED";
  return `class ${className} < Formula
  desc ${rubyString(description)}
  homepage ${rubyString(homepage ?? downloadUrl)}
  version "${version}"
  license ${isIdentifier ? rubyString(license) : ":cannot_represent"}

${systemBlocks.join("\n")}
  def install
    bin.install "${bin}"
    bin.install_symlink "${bin}" => "${bin}-ro"
    prefix.install "THIRD-PARTY-NOTICES"
  end

  test do
    assert_match "${bin}", shell_output("#{bin}/${bin} --help")
  end
end
`;
}

const SCOOP_PROCESSORS = { x64: "64bit", arm64: "arm64" };

function scoopManifest({ bin, version, description, homepage, license, downloadUrl, archives }: Release): string {
  const downloads = archives.map(({ target, name, sha256 }) => [
    SCOOP_PROCESSORS[target.processor],
    { url: `${downloadUrl}/${name}`, hash: sha256 },
  ]);
  return jsonText({
    version,
    description,
    homepage: homepage ?? downloadUrl,
    license: license === "UNLICENSED" ? "Proprietary" : (license ?? "Unknown"),
    architecture: Object.fromEntries(downloads),
    // A shim under another name would still start the program under its own, and so not in read-only mode.
    pre_install: `Copy-Item "$dir\\${bin}.exe" "$dir\\${bin}-ro.exe"`,
    bin: [`${bin}.exe`, `${bin}-ro.exe`],
  });
}
