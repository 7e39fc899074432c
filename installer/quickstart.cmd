@echo off
rem By default PowerShell runs no script. This allows ours, for this once.
powershell.exe -NoProfile -ExecutionPolicy Bypass -File "%~dp0quickstart.ps1" %*
