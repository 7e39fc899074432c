#include "engine/toolchains/placeholders.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

struct Piece {
    std::string text;
    bool isPlaceholder = false;
};

bool holds(const Words& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
}

std::vector<Piece> piecesOf(std::string_view word) {
    std::vector<Piece> pieces;
    for (std::string_view rest = word; !rest.empty();) {
        std::size_t size = rest.find_first_of("{}");
        if (size != 0) {
            pieces.push_back({std::string(rest.substr(0, size))});
        } else if (rest.starts_with("{{") || rest.starts_with("}}")) {
            pieces.push_back({std::string(1, rest.front())});
            size = 2;
        } else if (size = rest.find('}'); size != 0 && size != std::string_view::npos) {
            pieces.push_back({std::string(rest.substr(1, size++ - 1)), true});
        } else {
            throw InputError("bad_settings", concat("'", word, "' has a stray brace; write it twice to mean itself."));
        }
        rest.remove_prefix(std::min(size, rest.size()));
    }
    return pieces;
}

} // namespace

void checkPlaceholders(const Words& command) {
    const Words lists = {"sources", "defines", "includes", "flags", "libraries"};
    const Words singles = {"output", "source", "ir", "entry", "target", "depfile"};
    for (const std::string& word : command) {
        const std::vector<Piece> pieces = piecesOf(word);
        for (const auto& [name, isPlaceholder] : pieces) {
            if (isPlaceholder && holds(lists, name) && pieces.size() > 1) {
                throw InputError("bad_settings",
                                 concat("{", name, "} stands for several arguments; give it quotes of its own."));
            }
            if (isPlaceholder && !holds(lists, name) && !holds(singles, name) && !name.starts_with("knob:")) {
                throw InputError("bad_settings",
                                 concat("{", name, "} is not a placeholder; use {", join(singles, "}, {"), "}, {",
                                        join(lists, "}, {"), "}, {knob:NAME} or {settings_dir}."));
            }
        }
    }
}

bool usesPlaceholder(const Words& command, std::string_view prefix) {
    return std::ranges::any_of(command, [prefix](const std::string& word) {
        return std::ranges::any_of(piecesOf(word), [prefix](const Piece& piece) {
            return piece.isPlaceholder && piece.text.starts_with(prefix);
        });
    });
}

bool passesKnobs(const Words& command) {
    return usesPlaceholder(command, "defines") || usesPlaceholder(command, "knob:");
}

Words expandPlaceholders(const Words& command, const std::function<Words(const std::string&)>& valueOf) {
    Words words;
    for (const std::string& word : command) {
        const std::vector<Piece> pieces = piecesOf(word);
        if (pieces.size() == 1 && pieces.front().isPlaceholder) {
            append(words, valueOf(pieces.front().text));
            continue;
        }
        std::string& expanded = words.emplace_back();
        for (const Piece& piece : pieces) {
            expanded += piece.isPlaceholder ? join(valueOf(piece.text), " ") : piece.text;
        }
    }
    return words;
}

} // namespace tw
