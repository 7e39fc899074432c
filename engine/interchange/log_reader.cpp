#include "engine/interchange/log_reader.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <fstream>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t openingBytes = 4096;
/// With more damaged lines than this before its first record, a file is no log.
constexpr std::int64_t mostLeadingDamage = 10'000;

/// What a file that is no log may be instead, and what to do about it.
std::string remedyFor(std::string_view opening) {
    const auto has = [&](std::string_view text) { return opening.find(text) != std::string_view::npos; };
    if (has("\"ConfigurationSpace\"") || has("\"TuningParameters\"") || has("\"KernelSpecification\"")) {
        return "is a T1 description of a tuning problem, and holds no results; give the T4 file or the cache.";
    }
    if (has("\tgA") && split(opening.substr(0, opening.find('\n')), '\t').size() > 2) {
        return "is a pickled AutoTVM log, which cannot be read without running code from it; have TVM write it "
               "again with protocol=\"json\".";
    }
    if (opening.starts_with("[\"") && has("AAAA")) {
        return "holds MetaSchedule's workloads, and no results; give database_tuning_record.json.";
    }
    if (opening.starts_with("<?xml")) {
        return "is XML; KTT writes what Tunewright reads with OutputFormat::JSON.";
    }
    if (has({"\0", 1})) {
        return "is neither UTF-8 text nor UTF-16 with a byte order mark; if it is a tuner's log, save it as UTF-8.";
    }
    return "is not a log of AutoTVM, auto_scheduler or MetaSchedule, a Kernel Tuner cache, T4 results or KTT's JSON; "
           "give the file that the tuner wrote, gzipped or not.";
}

/// The path itself, unless it is a pipe.
fs::path rereadable(const fs::path& path, QTemporaryFile& copy) {
    std::error_code error;
    if (!fs::is_fifo(path, error)) {
        return path;
    }
    std::ifstream pipe(path, std::ios::binary);
    std::string piece(1 << 16, '\0');
    bool written = copy.open();
    while (written && pipe.read(piece.data(), std::ssize(piece)).gcount() > 0) {
        written = copy.write(piece.data(), pipe.gcount()) == pipe.gcount();
    }
    if (!written || !copy.flush()) {
        throw WorkError("disk_full", concat("There is no room for a copy of '", path, "'; name a file instead."));
    }
    return copy.filesystemFileName();
}

} // namespace

LogReader::LogReader(const fs::path& path, LogProblems& problems, RecordHandler onRecord)
    : path_(recordsFileOf(path)), log_{rereadable(path_, copy_), problems, std::move(onRecord)}, stream_(log_.file) {}

bool LogReader::readSome() {
    log_.text.dropConsumed();
    const bool more = stream_.read(log_.text.buffer);
    if (more) {
        walk();
    }
    return more;
}

void LogReader::walk() {
    if (!layout_) {
        opening_ = trimmed(log_.text.buffer).substr(0, openingBytes);
        layout_ = layoutOf(log_);
    }
    if (layout_) {
        layout_->walk();
    }
    if (!log_.recognised && log_.problems.damagedCount > mostLeadingDamage) {
        refuse();
    }
}

void LogReader::readAll() {
    while (readSome()) {
    }
    LogText& text = log_.text;
    stream_.finish(text.buffer);
    text.ended = true;
    walk();
    if (stream_.isCutShort() && log_.recognised) {
        log_.problems.addDamage(text.lineAt(text.buffer.size()), "the gzip data is cut short or corrupt");
    }
    if (!log_.hasRecords) {
        refuse();
    }
}

void LogReader::requireLog(bool mayGrow) {
    while (!log_.hasRecords && readSome()) {
    }
    if (!log_.hasRecords && !mayGrow) {
        readAll();
    } else if (!log_.recognised && log_.problems.damagedCount > 0) {
        refuse();
    }
}

std::optional<std::int64_t> LogReader::unfinishedLine() {
    LogText& text = log_.text;
    return afterFiller(text.buffer, text.position) ? std::optional(text.lineAt(text.position)) : std::nullopt;
}

void LogReader::refuse() const {
    const std::vector<DamagedLine>& damaged = log_.problems.damaged;
    if (log_.recognised) {
        const std::string cause =
            damaged.empty() ? "" : concat(" (line ", damaged[0].line, ": ", damaged[0].reason, ")");
        throw InputError("empty_log",
                         concat("'", path_, "' holds no readable result", cause, "; give a log with at least one."));
    }
    if (stream_.isCutShort() && log_.text.ended) {
        throw InputError("damaged_log",
                         concat("The gzip data of '", path_, "' is cut short or corrupt; copy it again."));
    }
    if (damaged.empty()) {
        throw InputError("empty_log", concat("'", path_, "' is empty; give a log with at least one result."));
    }
    throw InputError("unknown_format", concat("'", path_, "' ", remedyFor(opening_)));
}

} // namespace tw
