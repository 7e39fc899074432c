#include "engine/study/records.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cctype>

namespace tw {

std::string shellWord(const std::string& text) {
    const auto isPlain = [](unsigned char letter) {
        return letter < 0x80 &&
               (std::isalnum(letter) != 0 || std::string_view("-_./:=,").find(letter) != std::string::npos);
    };
    if (!text.empty() && std::all_of(text.begin(), text.end(), isPlain)) {
        return text;
    }
    // Double quotes suit cmd as well as sh and PowerShell, but leave these letters their meaning.
    if (text.find_first_of("$`\"\\!") == std::string::npos) {
        return concat("\"", text, "\"");
    }
    return concat("'", join(split(text, '\''), "'\\''"), "'");
}

} // namespace tw
