#pragma once

#include <cstdio>

namespace tw {

/// Makes standard output and error carry UTF-8 byte for byte, to a console as to a file.
void useUtf8Streams();

/// Flushes the streams, leaves the console as it was found, and ends the program.
[[noreturn]] void endProgram(int status);

bool isTerminal(std::FILE* stream);

/// Columns of the terminal behind standard error, or 80 if there is none.
int terminalWidth();

/// From now on Ctrl-C and requests to terminate only make interrupted() true, so poll it. A further one that comes
/// over a second later ends the program at once with status 130.
void catchInterrupts();
bool interrupted();

} // namespace tw
