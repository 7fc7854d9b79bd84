# SPDX-License-Identifier: BSD-2-Clause
# Shows Doxygen a header's comments in its own notation. No line moves, so its
# warnings name the right one.

# In these headers @name is a parameter or a member, never a command.
s/@([a-z_][a-z_0-9]*((->|\.)[a-z_][a-z_0-9]*)*)/`\1`/g

# Line 1 is the licence, and the comment that starts on line 2 describes the file.
1{
s|.*|/** \\file|
b
}
2s|^/\*+| *|

# Plain comments count too: one after code describes that code, and one at the
# margin describes what follows.
s|^(.*[^[:space:]][[:space:]]+)/\* |\1/**< |
s,^/\*( |$),/**\1,
