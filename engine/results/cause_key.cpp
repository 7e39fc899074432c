#include "engine/results/cause_key.h"

#include "engine/base/text.h"

namespace tw {

std::string causeKeyOf(const Outcome& outcome) {
    std::string key = concat(nameOf(outcome.status), ":");
    bool inNumber = false;
    for (const char letter : outcome.message) {
        constexpr std::string_view numberLetters = "abcdefABCDEFx.+-";
        inNumber = (letter >= '0' && letter <= '9') || (inNumber && numberLetters.find(letter) != std::string::npos);
        if (!inNumber && letter != '-') {
            key += letter;
        }
    }
    return key;
}

} // namespace tw
