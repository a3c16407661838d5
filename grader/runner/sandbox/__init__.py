"""Confines a child on Linux. docs/security.md says what each part stops.

Files are hidden by Landlock, the kernel's access control for unprivileged processes (`files`), or
else by a change of user (`nobody`). A seccomp filter refuses most system calls (`syscalls`). The
fork server builds the rules once, and each child applies them before it receives any code. None of
this runs in the judge. Start with `confinement.py`.
"""
