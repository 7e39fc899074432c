<#
.SYNOPSIS
Sets Tunewright up on Windows, without admin rights: run, test, build or package, as quickstart.sh does.

.DESCRIPTION
It builds with MSYS2, which it unpacks into your local application data unless MSYS2_ROOT names one that you have.
quickstart.cmd starts it where PowerShell's execution policy would not.
#>
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

$toolFolder = Join-Path $env:LOCALAPPDATA 'Tunewright-build'
# MSYS2 works only in a folder without spaces or accents, which many users' names have.
$plainPath = '^[\x21-\x7e]+$'
if ($toolFolder -notmatch $plainPath) {
    $toolFolder = "$env:SystemDrive\Tunewright-build"
}
$msys = if ($env:MSYS2_ROOT) { $env:MSYS2_ROOT } else { Join-Path $toolFolder 'msys64' }
$bash = Join-Path $msys 'usr\bin\bash.exe'
# Unlike PROCESSOR_ARCHITECTURE, this is true under emulation too.
$env:MSYSTEM = if ($env:PROCESSOR_IDENTIFIER -like 'ARM*') { 'CLANGARM64' } else { 'UCRT64' }
# Otherwise a login shell starts in its home folder.
$env:CHERE_INVOKING = 'yes'

if ($msys -notmatch $plainPath) {
    throw "MSYS2 does not work in '$msys'. Install it in a folder without spaces or accents, and set MSYS2_ROOT to that."
}
if ($env:MSYS2_ROOT) {
    if (-not (Test-Path -LiteralPath $bash)) {
        throw "MSYS2_ROOT is '$msys', which has no usr\bin\bash.exe. Correct it, or unset it."
    }
} elseif (-not (Test-Path -LiteralPath "$msys\updated")) {
    New-Item -ItemType Directory -Force -Path $toolFolder | Out-Null
    $archive = Join-Path $toolFolder 'msys2.exe'
    # Its progress bar slows the download severalfold.
    $ProgressPreference = 'SilentlyContinue'
    Invoke-WebRequest -UseBasicParsing -OutFile $archive `
        -Uri 'https://github.com/msys2/msys2-installer/releases/download/nightly-x86_64/msys2-base-x86_64-latest.sfx.exe'
    & $archive -y "-o$toolFolder" | Out-Null
    Remove-Item -LiteralPath $archive
    if (-not (Test-Path -LiteralPath $bash)) {
        throw "MSYS2 could not be unpacked into '$toolFolder'. Check the free space, and try again."
    }
    # The first start sets it up, and the first update may replace its core and end the shell.
    foreach ($command in 'true', 'pacman -Syuu --noconfirm', 'pacman -Syuu --noconfirm') {
        & $bash --login -c $command
    }
    if ($LASTEXITCODE -ne 0) {
        throw 'MSYS2 could not be updated. Check the connection, and try again.'
    }
    New-Item -ItemType File -Path "$msys\updated" | Out-Null
}

$script = (Join-Path $PSScriptRoot 'quickstart.sh').Replace('\', '/')
if ($args.Count -eq 0 -or $args[0] -ne 'run') {
    & $bash --login $script @args
    exit $LASTEXITCODE
}
& $bash --login $script build
if ($LASTEXITCODE -ne 0) {
    exit $LASTEXITCODE
}
# A login shell has a PATH of its own. The window needs the user's, with their ssh and adb; MSYS2's compilers come last.
$usersPath = $env:PATH
try {
    $env:PATH += ';' + (Join-Path $msys "$($env:MSYSTEM.ToLower())\bin")
    $windowArguments = @($args | Select-Object -Skip 1)
    # The pipe makes PowerShell wait for a program that has a window.
    & (Join-Path $PSScriptRoot '..\build\release\bin\tunewright.exe') --demo @windowArguments | Out-Host
} finally {
    $env:PATH = $usersPath
}
exit $LASTEXITCODE
