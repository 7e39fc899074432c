#pragma once

#include "engine/interchange/output_file.h"
#include "engine/trial/trial.h"

#include <memory>

// Other tuners' formats. Each is one file in formats/, named in the list of log_format.cpp.
namespace tw {

class RecordReader;
class Study;
struct LogOrigin;

/// Where the records lie in a format that is one JSON document.
struct DocumentShape {
    std::string_view entriesKey;
    /// A brace if the entries are the members of an object, or else a bracket.
    char opening = '[';
    /// A member that shows a document to be of this format, and whether every such document has it.
    std::string_view proof;
    bool needsProof = true;
    /// The members that the entries cannot be read without, and others that are of use. They may follow the entries.
    std::vector<std::string_view> needed;
    std::vector<std::string_view> useful;
};

struct WrittenLog {
    std::vector<std::int64_t> trials;
    std::vector<std::string> notices;
};

struct LogWriter {
    /// For the export dialog.
    const char* title = "";
    const char* meaning = "";
    const char* suffix = "";
    /// Whether it holds only winners, and only such as were imported from this format.
    bool onlyOwnWinners = false;
    /// Throws InputError if the format can hold none of the included trials.
    WrittenLog (*write)(const Study& study, const std::function<bool(const Trial&)>& includes,
                        const TextSink& out) = nullptr;
};

struct LogFormat {
    /// Stored in studies and shown to users, so it never changes.
    std::string_view name;
    /// Throws DamagedRecord if a document's header cannot be used.
    std::unique_ptr<RecordReader> (*reader)(const LogOrigin& origin) = nullptr;
    /// Without one, each line is a record.
    std::optional<DocumentShape> document;
    std::optional<LogWriter> writer;
};

const std::vector<LogFormat>& logFormats();

} // namespace tw
