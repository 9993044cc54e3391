/* Stands in for Git for Windows' shell, through which git reaches a remote that is a local folder.
 * It runs only commands such as: sh -c "git-upload-pack 'folder'" */
#include <process.h>
#include <wchar.h>

int wmain(int count, wchar_t **arguments) {
    if (count < 3 || wcsncmp(arguments[2], L"git-", 4)) return 127;
    for (wchar_t *each = arguments[2]; *each; each++)
        if (*each == L'\'') *each = L'"';
    return _wspawnlp(_P_WAIT, L"git", L"git", arguments[2] + 4, NULL);
}
