#include "engine/interchange/log_reader.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/log_layouts.h"
#include "engine/interchange/text_stream.h"

#include <QTemporaryFile>

#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t openingBytes = 4096;
/// With more damaged lines than this before its first record, a file is no log.
constexpr std::size_t mostLeadingDamage = 10'000;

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
    return "is not a log of AutoTVM, auto_scheduler or MetaSchedule, a Kernel Tuner cache, T4 results or KTT's JSON; "
           "give the file that the tuner wrote, gzipped or not.";
}

/// Null unless the path is a pipe, which cannot be read twice as a header at its end would need.
std::unique_ptr<QTemporaryFile> copyOfPipe(const fs::path& path) {
    std::error_code error;
    if (!fs::is_fifo(path, error)) {
        return nullptr;
    }
    auto copy = std::make_unique<QTemporaryFile>();
    std::ifstream pipe(path, std::ios::binary);
    std::string piece(1 << 16, '\0');
    bool written = copy->open();
    while (written && pipe.read(piece.data(), std::ssize(piece)).gcount() > 0) {
        written = copy->write(piece.data(), pipe.gcount()) == pipe.gcount();
    }
    if (!written || !copy->flush()) {
        throw WorkError("disk_full", concat("There is no room for a copy of '", path, "'; name a file instead."));
    }
    return copy;
}

} // namespace

class LogReader::State : public LogListener {
public:
    State(const fs::path& path, LogListener& listener)
        : path_(path), copy_(copyOfPipe(path)), file_(copy_ ? pathFromText(copy_->fileName().toStdString()) : path),
          stream_(file_), listener_(listener) {}

    void onRecord(const LogTask& task, LogRecord& record, std::string_view text) override {
        if (!hasRecords_) {
            hasRecords_ = true;
            for (const DamagedLine& damage : leadingDamage_) {
                listener_.onDamage(damage);
            }
        }
        listener_.onRecord(task, record, text);
    }

    void onDamage(const DamagedLine& damage) override {
        if (hasRecords_) {
            listener_.onDamage(damage);
            return;
        }
        leadingDamage_.push_back(damage);
        if (leadingDamage_.size() > mostLeadingDamage && !isRecognised()) {
            refuse();
        }
    }

    void onNotice(const std::string& notice) override {
        if (notices_.insert(notice).second) {
            listener_.onNotice(notice);
        }
    }

    bool readSome() {
        text_.dropConsumed();
        const bool more = stream_.read(text_.buffer);
        if (more) {
            walk();
        }
        return more;
    }

    void finish() {
        stream_.finish(text_.buffer);
        text_.ended = true;
        walk();
        if (stream_.isCutShort() && isRecognised()) {
            onDamage({text_.lineAt(text_.buffer.size()), "the gzip data is cut short or corrupt"});
        }
        if (!hasRecords_) {
            refuse();
        }
    }

    std::optional<std::int64_t> unfinishedLine() {
        return afterFiller(text_.buffer, text_.position) ? std::optional(text_.lineAt(text_.position)) : std::nullopt;
    }

    void requireLogSoFar() const {
        if (!isRecognised() && !leadingDamage_.empty()) {
            refuse();
        }
    }

    bool isRecognised() const { return hasRecords_ || (layout_ && layout_->isRecognised()); }

    const TextStream& stream() const { return stream_; }

private:
    void walk() {
        if (!layout_) {
            opening_ = trimmed(text_.buffer).substr(0, openingBytes);
            layout_ = layoutOf(text_, file_, *this);
        }
        if (layout_) {
            layout_->walk(text_);
        }
    }

    [[noreturn]] void refuse() const {
        if (isRecognised()) {
            const std::string cause =
                leadingDamage_.empty() ? ""
                                       : concat(" (line ", leadingDamage_[0].line, ": ", leadingDamage_[0].reason, ")");
            throw InputError("empty_log", concat("'", path_, "' holds no readable result", cause,
                                                 "; give a log with at least one."));
        }
        if (stream_.isCutShort() && text_.ended) {
            throw InputError("damaged_log",
                             concat("The gzip data of '", path_, "' is cut short or corrupt; copy it again."));
        }
        if (leadingDamage_.empty()) {
            throw InputError("empty_log", concat("'", path_, "' is empty; give a log with at least one result."));
        }
        throw InputError("unknown_format", concat("'", path_, "' ", remedyFor(opening_)));
    }

    fs::path path_;
    std::unique_ptr<QTemporaryFile> copy_;
    fs::path file_;
    TextStream stream_;
    LogListener& listener_;
    LogText text_;
    std::string opening_;
    std::unique_ptr<LogLayout> layout_;
    std::set<std::string> notices_;
    bool hasRecords_ = false;
    /// Held back until a record shows that the file is a log at all.
    std::vector<DamagedLine> leadingDamage_;
};

LogReader::LogReader(const fs::path& path, LogListener& listener)
    : state_(std::make_unique<State>(recordsFileOf(path), listener)) {}

LogReader::~LogReader() = default;

bool LogReader::readSome() {
    return state_->readSome();
}

std::optional<std::int64_t> LogReader::unfinishedLine() {
    return state_->unfinishedLine();
}

void LogReader::finish() {
    state_->finish();
}

void LogReader::requireLogSoFar() const {
    state_->requireLogSoFar();
}

bool LogReader::isRecognised() const {
    return state_->isRecognised();
}

bool LogReader::wasRewritten() const {
    return state_->stream().wasRewritten();
}

std::uintmax_t LogReader::bytesRead() const {
    return state_->stream().bytesRead();
}

fs::path recordsFileOf(const fs::path& path) {
    constexpr std::string_view workloads = "workload.json";
    std::error_code error;
    fs::path records;
    std::string name = pathText(path.filename());
    if (fs::is_directory(path, error)) {
        records = path / "database_tuning_record.json";
    } else if (const std::size_t at = name.rfind(workloads); at != std::string::npos && fs::exists(path, error)) {
        records = path.parent_path() / pathFromText(name.replace(at, workloads.size(), "tuning_record.json"));
    } else {
        return path;
    }
    for (const fs::path& file : {records, fs::path(records) += ".gz"}) {
        if (fs::is_regular_file(file, error)) {
            return file;
        }
    }
    return path;
}

} // namespace tw
