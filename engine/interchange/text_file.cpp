#include "engine/interchange/text_file.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/text_stream.h"

namespace tw {

std::string wholeText(const std::filesystem::path& file) {
    constexpr std::size_t mostBytes = std::size_t{256} << 20;
    std::string text;
    TextStream stream(file);
    while (stream.read(text)) {
        if (text.size() > mostBytes) {
            throw InputError("file_too_large", concat("'", file, "' holds more than 256 MB of text; check its path."));
        }
    }
    stream.finish(text);
    return text;
}

} // namespace tw
