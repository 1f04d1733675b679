; The installer. release.py defines VERSION, FILES, SIZE_KB, REMOVE_FILES, ICON, OUTPUT and PYTHON.
;
;   setup.exe [/S] [/CurrentUser | /AllUsers] [/D=folder]

; NSIS for Windows makes only 32-bit installers, which a 64-bit Wine cannot run. Debian's makes both kinds.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor /SOLID lzma
; Large enough to see that the two programs hold the same Python modules.
SetCompressorDictSize 16

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define NAME "Condor Timeline"
!define PROGRAM "$INSTDIR\CondorTimeline.exe"
!define CLASSES "Software\Classes"
!define CASE_SUFFIX ".ctcase"
!define CASE_TYPE "CondorTimeline.Case"
!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\CondorTimeline"
!define NO_FOLDER_GIVEN "$TEMP\no folder given\${NAME}"
!define OLDEST_WINDOWS_BUILD 17763

; Exit statuses are Windows' own error codes, which deployment tools can put into words.
!define ERROR_ACCESS_DENIED 5
!define ERROR_SHARING_VIOLATION 32
!define ERROR_ELEVATION_REQUIRED 740
!define ERROR_OLD_WIN_VERSION 1150
!define ERROR_INSTALL_FAILURE 1603

Name "${NAME}"
OutFile "${OUTPUT}"
InstallDir "${NO_FOLDER_GIVEN}"
BrandingText "${NAME} ${VERSION}"
; Rights are asked for only once "all users" has been chosen.
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
!uninstfinalize '"${PYTHON}" sign.py "%1"' = 0

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileDescription "${NAME} installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

Var Scope         ; AllUsers or CurrentUser
Var ScopeGiven    ; on the command line
Var FolderGiven
Var AllUsersButton

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}\Contrib\Graphics\Wizard\nsis3-metro.bmp"
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION StartProgram
Page custom ShowScopePage LeaveScopePage
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Fail status message
  MessageBox MB_OK|MB_ICONSTOP "${message}" /SD IDOK
  SetErrorLevel ${status}
  Quit
!macroend

; Where all users are meant and we lack the rights, hands over to an elevated copy of the program.
!macro GainRights program arguments
  UserInfo::GetAccountType
  Pop $0
  ${If} $Scope == AllUsers
  ${AndIf} $0 != Admin
    ${IfNot} ${Silent}
      ClearErrors
      ExecShell runas "${program}" "${arguments}"
      ${IfNot} ${Errors}
        Quit
      ${EndIf}
    ${EndIf}
    !insertmacro Fail ${ERROR_ELEVATION_REQUIRED} "Changes for all users need administrator rights."
  ${EndIf}
!macroend

; A running program cannot be opened for writing. Stopping here leaves the installed copy whole.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close ${NAME} first." /SD IDCANCEL IDRETRY`
      SetErrorLevel ${ERROR_SHARING_VIOLATION}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro WaitUntilBothClosed folder
  !insertmacro WaitUntilClosed "${folder}\CondorTimeline.exe"
  !insertmacro WaitUntilClosed "${folder}\condor-timeline.exe"
!macroend

!macro AddFolderCommand class argument
  WriteRegStr SHCTX "${CLASSES}\${class}\shell\CondorTimeline" "" "Open with ${NAME}"
  WriteRegStr SHCTX "${CLASSES}\${class}\shell\CondorTimeline" Icon "${PROGRAM}"
  WriteRegStr SHCTX "${CLASSES}\${class}\shell\CondorTimeline\command" "" '"${PROGRAM}" "${argument}"'
!macroend

!macro TellExplorer
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)' ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} ${OLDEST_WINDOWS_BUILD}
    !insertmacro Fail ${ERROR_OLD_WIN_VERSION} "${NAME} needs 64-bit Windows 10 version 1809, Server 2019, or newer."
  ${EndIf}
  SetRegView 64
  ${If} $INSTDIR != "${NO_FOLDER_GIVEN}"
    StrCpy $FolderGiven $INSTDIR
  ${Else}
    ; NSIS drops a /D= that cannot be a folder without a word, and hides it from $CMDLINE.
    System::Call 'kernel32::GetCommandLineW() w .r1'
    ClearErrors
    ${GetOptions} $1 /D= $0
    ${IfNot} ${Errors}
      !insertmacro Fail ${ERROR_ACCESS_DENIED} "You cannot install into $0."
    ${EndIf}
  ${EndIf}

  ${GetParameters} $1
  ClearErrors
  ${GetOptions} $1 /AllUsers $0
  ${IfNotThen} ${Errors} ${|} StrCpy $ScopeGiven AllUsers ${|}
  ClearErrors
  ${GetOptions} $1 /CurrentUser $0
  ${IfNotThen} ${Errors} ${|} StrCpy $ScopeGiven CurrentUser ${|}

  ; Unless told otherwise, upgrade the copy that is there.
  ReadRegStr $0 HKCU "${APPS_ENTRY}" InstallLocation
  ReadRegStr $1 HKLM "${APPS_ENTRY}" InstallLocation
  ${If} $ScopeGiven != ""
    StrCpy $Scope $ScopeGiven
  ${ElseIf} $0 == ""
  ${AndIf} $1 != ""
    StrCpy $Scope AllUsers
  ${Else}
    StrCpy $Scope CurrentUser
  ${EndIf}
  ${If} ${Silent}
  ${OrIf} $ScopeGiven != ""
    Call UseScope
  ${EndIf}
FunctionEnd

Function UseScope
  StrCpy $1 "/AllUsers"
  ${IfThen} $FolderGiven != "" ${|} StrCpy $1 "/AllUsers /D=$FolderGiven" ${|}
  !insertmacro GainRights "$EXEPATH" $1
  ${If} $Scope == AllUsers
    SetShellVarContext all
    StrCpy $INSTDIR "$PROGRAMFILES64\${NAME}"
  ${Else}
    SetShellVarContext current
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\${NAME}"
  ${EndIf}
  ReadRegStr $0 SHCTX "${APPS_ENTRY}" InstallLocation
  ${If} $FolderGiven != ""
    StrCpy $INSTDIR $FolderGiven
  ${ElseIf} $0 != ""
    StrCpy $INSTDIR $0
  ${EndIf}
FunctionEnd

Function ShowScopePage
  ${IfThen} $ScopeGiven != "" ${|} Abort ${|}
  !insertmacro MUI_HEADER_TEXT "Install ${NAME}" "Who will use it on this computer?"
  nsDialogs::Create 1018
  Pop $0
  ${NSD_CreateRadioButton} 0 10u 100% 12u "Only &me (needs no administrator rights)"
  Pop $0
  ${NSD_CreateRadioButton} 0 30u 100% 12u "&All users"
  Pop $AllUsersButton
  ${IfThen} $Scope == AllUsers ${|} StrCpy $0 $AllUsersButton ${|}
  ${NSD_Check} $0
  nsDialogs::Show
FunctionEnd

Function LeaveScopePage
  ${NSD_GetState} $AllUsersButton $0
  StrCpy $Scope CurrentUser
  ${IfThen} $0 == ${BST_CHECKED} ${|} StrCpy $Scope AllUsers ${|}
  Call UseScope
FunctionEnd

; Through Explorer, so that it does not inherit our rights: an elevated window gets no drops.
Function StartProgram
  Exec '"$WINDIR\explorer.exe" "${PROGRAM}"'
FunctionEnd

; The old uninstaller knows the old files, some of which this version may no longer have.
Function RemoveOldVersion
  ReadRegStr $1 SHCTX "${APPS_ENTRY}" InstallLocation
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\uninstall.exe"
    !insertmacro WaitUntilBothClosed $1
    DetailPrint "Removing the installed version"
    ExecWait '"$1\uninstall.exe" /S _?=$1' $0
    ${If} $0 != 0
      !insertmacro Fail ${ERROR_INSTALL_FAILURE} "The version in $1 could not be removed."
    ${EndIf}
    Delete "$1\uninstall.exe"
    RMDir $1
  ${EndIf}
FunctionEnd

Section
  ; Find this out before the installed version is gone.
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Fail ${ERROR_ACCESS_DENIED} "You cannot write to $INSTDIR."
  ${EndIf}
  Delete $0
  !insertmacro WaitUntilBothClosed $INSTDIR
  Call RemoveOldVersion
  SetOutPath $INSTDIR
  File /r "${FILES}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${PROGRAM}"

  !insertmacro AddFolderCommand "Directory" "%1"
  ; At the top of a drive %V ends in a backslash, which would escape the closing quote.
  !insertmacro AddFolderCommand "Directory\Background" "%V\."
  WriteRegStr SHCTX "${CLASSES}\${CASE_SUFFIX}" "" "${CASE_TYPE}"
  WriteRegStr SHCTX "${CLASSES}\${CASE_TYPE}" "" "${NAME} case"
  WriteRegStr SHCTX "${CLASSES}\${CASE_TYPE}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr SHCTX "${CLASSES}\${CASE_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
  !insertmacro TellExplorer

  WriteRegStr SHCTX "${APPS_ENTRY}" DisplayName "${NAME}"
  WriteRegStr SHCTX "${APPS_ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${APPS_ENTRY}" DisplayIcon "${PROGRAM}"
  WriteRegStr SHCTX "${APPS_ENTRY}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${APPS_ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr SHCTX "${APPS_ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD SHCTX "${APPS_ENTRY}" EstimatedSize ${SIZE_KB}
  WriteRegDWORD SHCTX "${APPS_ENTRY}" NoModify 1
  WriteRegDWORD SHCTX "${APPS_ENTRY}" NoRepair 1
SectionEnd

Function un.onInit
  SetRegView 64
  ReadRegStr $0 HKLM "${APPS_ENTRY}" InstallLocation
  ${If} $0 == $INSTDIR
    StrCpy $Scope AllUsers
    SetShellVarContext all
  ${EndIf}
  !insertmacro GainRights "$INSTDIR\uninstall.exe" ""
FunctionEnd

; The user's settings, rules and cases stay, as does anything else that was put into the folder.
Section Uninstall
  !insertmacro WaitUntilBothClosed $INSTDIR
  !include "${REMOVE_FILES}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\${NAME}.lnk"

  DeleteRegKey SHCTX "${CLASSES}\Directory\shell\CondorTimeline"
  DeleteRegKey SHCTX "${CLASSES}\Directory\Background\shell\CondorTimeline"
  DeleteRegKey SHCTX "${CLASSES}\${CASE_TYPE}"
  ReadRegStr $0 SHCTX "${CLASSES}\${CASE_SUFFIX}" ""
  ${If} $0 == "${CASE_TYPE}"
    DeleteRegValue SHCTX "${CLASSES}\${CASE_SUFFIX}" ""
    DeleteRegKey /ifempty SHCTX "${CLASSES}\${CASE_SUFFIX}"
  ${EndIf}
  DeleteRegKey SHCTX "${APPS_ENTRY}"
  !insertmacro TellExplorer
SectionEnd
