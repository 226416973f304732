# Reports prompts, commands and the working directory with OSC 633. It runs after the user's profiles, and wraps the two
# functions that PowerShell calls around each command: `prompt`, and PSReadLine's `PSConsoleHostReadLine`.
# Windows PowerShell 5.1 has to read it too, so it is ASCII, and has no `e escape, ternary or && operator.

$global:__OperatorTerminal = @{
    Nonce = $env:OPERATOR_TERMINAL_NONCE
    AfterStartup = $env:OPERATOR_TERMINAL_AFTER_STARTUP
    # Idle: the next prompt is due. Prompting: it is being drawn or edited. Running: a command has started.
    State = 'Idle'
    IsInPrompt = $false
    Prompt = $null
    ReadLine = $null
    StartedAt = $null
    ErrorBefore = $null
}
Remove-Item -Path Env:OPERATOR_TERMINAL_NONCE, Env:OPERATOR_TERMINAL_SCRIPTS, Env:OPERATOR_TERMINAL_AFTER_STARTUP,
    Env:OPERATOR_TERMINAL_POWERSHELL_SCRIPT -ErrorAction Ignore
if ($global:__OperatorTerminal.AfterStartup) { Invoke-Expression $global:__OperatorTerminal.AfterStartup }

# Without PSReadLine, as under a screen reader, nothing says when a command starts. The editor's own script, which a
# profile may have loaded, has already wrapped both functions.
if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') { return }
if (-not (Test-Path Function:PSConsoleHostReadLine) -or (Test-Path Function:__VSCode-Escape-Value)) { return }

# Through the host, because [Console]::Write would use the OEM code page on Windows.
function global:__OperatorTerminalSend([string] $Payload) {
    $Host.UI.Write("$([char]27)]633;$Payload$([char]7)")
}

# Leaves nothing in the text that could end the sequence or one of its fields.
function global:__OperatorTerminalEscape([string] $Text) {
    [regex]::Replace($Text.Replace('\', '\\'), '[;\x00-\x1f\x7f-\x9f]', { '\x{0:x2}' -f [int] $args[0].Value[0] })
}

function global:__OperatorTerminalNewestError {
    if ($global:Error.Count -gt 0) { $global:Error[0] }
}

# $LASTEXITCODE keeps the status of the last program, however long ago it ran, so it counts only if no cmdlet failed.
function global:__OperatorTerminalStatus([bool] $Succeeded) {
    $entry = Get-History -Count 1
    $wasStopped = $entry -and $entry.ExecutionStatus -eq 'Stopped'
    if ($wasStopped -and $entry.EndExecutionTime -ge $global:__OperatorTerminal.StartedAt) { return 130 }
    if ($Succeeded) { return 0 }
    $newest = __OperatorTerminalNewestError
    $isNew = -not [object]::ReferenceEquals($newest, $global:__OperatorTerminal.ErrorBefore)
    $isFromProgram = $newest -is [Management.Automation.ErrorRecord] -and
        $newest.FullyQualifiedErrorId -match '^(NativeCommandError|ProgramExitedWithNonZeroCode)'
    $code = Get-Variable -Name LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
    if (-not $code -or ($isNew -and -not $isFromProgram)) { return 1 }
    # A crash on Windows has a status such as 0xC0000005, which is negative here.
    [long] $code -band [uint32]::MaxValue
}

# Ends the last command and starts a prompt, unless this prompt is only being drawn again.
function global:__OperatorTerminalStartPrompt([bool] $Succeeded) {
    if ($global:__OperatorTerminal.State -eq 'Running') {
        __OperatorTerminalSend "D;$(__OperatorTerminalStatus $Succeeded)"
    }
    if ($global:__OperatorTerminal.State -ne 'Prompting') {
        $directory = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
        __OperatorTerminalSend "P;Cwd=$(__OperatorTerminalEscape $directory)"
    }
    $global:__OperatorTerminal.State = 'Prompting'
    __OperatorTerminalSend 'A'
}

# Again whenever a command has replaced the function. A virtualenv's goes on calling our earlier wrapper, so each
# wrapper keeps its own original, and only the outermost sends marks.
function global:__OperatorTerminalWrapPrompt {
    $original = $function:global:prompt
    if (-not $original -or $original -eq $global:__OperatorTerminal.Prompt) { return }
    $function:global:prompt = {
        $succeeded = $?
        $isOutermost = -not $global:__OperatorTerminal.IsInPrompt
        $isRedraw = $global:__OperatorTerminal.State -eq 'Prompting'
        if ($isOutermost) { __OperatorTerminalStartPrompt $succeeded }
        $global:__OperatorTerminal.IsInPrompt = $true
        try {
            # Makes $? false again for the user's prompt, and adds nothing to $Error.
            if (-not $succeeded) { Write-Error '' -ErrorAction Ignore }
            $text = & $original
        } finally {
            $global:__OperatorTerminal.IsInPrompt = -not $isOutermost
        }
        if ($isOutermost -and $isRedraw) { "$(@($text)[0])$([char]27)]633;B$([char]7)" } else { $text }
    }.GetNewClosure()
    $global:__OperatorTerminal.Prompt = $function:global:prompt
}

$global:__OperatorTerminal.ReadLine = $function:PSConsoleHostReadLine
function global:PSConsoleHostReadLine {
    $succeeded = $?
    # A command has replaced `prompt`, which has then been drawn without marks.
    if ($global:__OperatorTerminal.State -ne 'Prompting') { __OperatorTerminalStartPrompt $succeeded }
    __OperatorTerminalWrapPrompt
    __OperatorTerminalSend 'B'

    if (-not $succeeded) { Write-Error '' -ErrorAction Ignore }
    $line = & $global:__OperatorTerminal.ReadLine
    if ([string]::IsNullOrWhiteSpace($line)) {
        __OperatorTerminalSend 'D'
        $global:__OperatorTerminal.State = 'Idle'
    } else {
        __OperatorTerminalSend "E;$(__OperatorTerminalEscape $line);$($global:__OperatorTerminal.Nonce)"
        __OperatorTerminalSend 'C'
        $global:__OperatorTerminal.State = 'Running'
        $global:__OperatorTerminal.StartedAt = [datetime]::Now
        $global:__OperatorTerminal.ErrorBefore = __OperatorTerminalNewestError
    }
    $line
}

__OperatorTerminalWrapPrompt
__OperatorTerminalSend 'P;HasRichCommandDetection=True'
if ($env:OS -eq 'Windows_NT') { __OperatorTerminalSend 'P;IsWindows=True' }
