#include "engine/formats/text_file.h"

#include "engine/formats/text_stream.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

namespace tw {

TextFile readTextFile(const std::filesystem::path& path) {
    constexpr std::size_t mostBytes = std::size_t{1} << 30;
    TextStream stream(path);
    TextFile file;
    while (stream.read(file.text)) {
        if (file.text.size() > mostBytes) {
            throw InputError("unreadable_file", concat("'", path, "' holds over 1 GB of text; check its path."));
        }
    }
    file.incomplete = stream.isCutShort();
    return file;
}

} // namespace tw
