#pragma once

#include "engine/trial/messages/wire.h"

#include <cstdint>
#include <string>
#include <variant>

// Notes by which a tuner sends files to a runner that cannot see its own. They go ahead of a request and have no reply.
// In the request, each path is then the number of such a file.
namespace tw {

/// Makes the file, or adds to its end.
struct FilePiece {
    std::uint32_t file = 0;
    std::string bytes;
};

struct ForgetFile {
    std::uint32_t file = 0;
};

using FileNote = std::variant<FilePiece, ForgetFile>;

void fields(auto& wire, FilePiece& piece) {
    wire(piece.file, piece.bytes);
}

void fields(auto& wire, ForgetFile& forget) {
    wire(forget.file);
}

} // namespace tw
