"""Sign Windows programs, if a certificate is given: python packaging/sign.py FILE...

SIGN_CERTIFICATE   a .pfx file; without it, nothing is signed
SIGN_PASSWORD      its password
SIGN_TIMESTAMP     the URL of an RFC 3161 time-stamp server; without it, the signature ends with the certificate
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def find_signtool():
    kits = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Windows Kits", "10", "bin")
    tool = shutil.which("signtool") or max(kits.glob("*/x64/signtool.exe"), default=None)
    return tool or sys.exit("Signing needs signtool.exe, from the Windows SDK.")


def sign(path):
    certificate = os.environ.get("SIGN_CERTIFICATE")
    if not certificate:
        return
    password, server = os.environ.get("SIGN_PASSWORD", ""), os.environ.get("SIGN_TIMESTAMP")
    if os.name == "nt":
        options = [*(["/p", password] if password else []), *(["/tr", server, "/td", "SHA256"] if server else [])]
        run([find_signtool(), "sign", "/fd", "SHA256", "/f", certificate, *options, path], path)
    else:
        signed = path.with_name(path.name + ".signed")
        options = ["-pkcs12", certificate, "-pass", password, *(["-ts", server] if server else [])]
        run(["osslsigncode", "sign", "-h", "sha256", *options, "-in", path, "-out", signed], path)
        signed.replace(path)


def run(command, path):
    # Not check=True: its error would print the command, and the password with it.
    if subprocess.call(command) != 0:
        sys.exit(f"Could not sign {path}.")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        sign(Path(name))
