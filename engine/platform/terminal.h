#pragma once

#include <cstdio>

namespace tw {

bool isTerminal(std::FILE* stream);

/// Columns of the terminal behind standard error, or 80 if there is none.
int terminalWidth();

/// From now on Ctrl-C and requests to terminate only make interrupted() true, so poll it. A further one that comes
/// over a second later ends the program at once with status 130.
void catchInterrupts();
bool interrupted();

} // namespace tw
