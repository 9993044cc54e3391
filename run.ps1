# Runs a command, such as `laplasd start` or `pytest`, in this checkout's own environment.
# The first call builds that environment in .venv from requirements.lock.
$ErrorActionPreference = 'Stop'
$venv = Join-Path $PSScriptRoot '.venv'
$programs = Join-Path $venv $(if ($env:OS -eq 'Windows_NT') { 'Scripts' } else { 'bin' })
$lock = Join-Path $PSScriptRoot 'requirements.lock'
$record = Join-Path $venv '.built-from'
$hashes = (Get-FileHash -LiteralPath (Join-Path $PSScriptRoot 'pyproject.toml'), $lock).Hash
$wanted = "$PSScriptRoot $hashes"

if ($args.Count -eq 0) {
    [Console]::Error.WriteLine('Give a command, as in: .\run.ps1 laplasd start')
    exit 2
}
if (-not [IO.File]::Exists($record) -or [IO.File]::ReadAllText($record) -ne $wanted) {
    [Console]::Error.WriteLine("Setting up $venv...")
    $python = if ($env:PYTHON) { $env:PYTHON }
        elseif (Get-Command py -ErrorAction SilentlyContinue) { 'py' }
        else { 'python' }
    & $python -m venv --clear $venv
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
    & (Join-Path $programs 'python') -m pip install --quiet --requirement $lock --editable $PSScriptRoot
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
    [IO.File]::WriteAllText($record, $wanted)
}

# A script shares its caller's environment, so the PATH is put back afterwards.
$path = $env:PATH
try {
    $env:PATH = "$programs$([IO.Path]::PathSeparator)$path"
    $arguments = @($args | Select-Object -Skip 1)
    if ($MyInvocation.ExpectingInput) { $input | & $args[0] @arguments } else { & $args[0] @arguments }
    exit $LASTEXITCODE
} finally {
    $env:PATH = $path
}
