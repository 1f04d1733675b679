"""What Explorer shows on a program's Details tab, and Task Manager as its name."""

from PyInstaller.utils.win32 import versioninfo

US_ENGLISH, UTF_16 = 0x0409, 1200


def version_resource(version, program, description):
    numbers = (*map(int, version.split(".")), 0)
    facts = {
        "FileDescription": description,
        "FileVersion": version,
        "InternalName": program,
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Condor Timeline",
        "ProductVersion": version,
    }
    strings = [versioninfo.StringStruct(name, value) for name, value in facts.items()]
    return versioninfo.VSVersionInfo(
        ffi=versioninfo.FixedFileInfo(filevers=numbers, prodvers=numbers),
        kids=[
            versioninfo.StringFileInfo([versioninfo.StringTable(f"{US_ENGLISH:04X}{UTF_16:04X}", strings)]),
            versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [US_ENGLISH, UTF_16])]),
        ],
    )
