#include "engine/actions/inspect/assembly/listing.h"

#include <QDir>
#include <QHash>
#include <QRegularExpression>
#include <QSet>

#include <algorithm>
#include <iterator>

namespace tw::listed {
namespace {

/// The strings of a directive. Assemblers spell each byte beyond ASCII in octal.
QStringList stringsIn(const QString& operands) {
    static const QRegularExpression quoted(R"re("((?:[^"\\]|\\.)*)")re");
    QStringList strings;
    for (const QRegularExpressionMatch& match : quoted.globalMatch(operands)) {
        const QByteArray spelled = match.captured(1).toUtf8();
        QByteArray bytes;
        for (qsizetype at = 0; at < spelled.size(); ++at) {
            bool isOctal = false;
            const int code = spelled[at] == '\\' ? spelled.mid(++at, 3).toInt(&isOctal, 8) : 0;
            bytes += isOctal ? static_cast<char>(code) : spelled[at];
            at += isOctal ? 2 : 0;
        }
        strings << QString::fromUtf8(bytes);
    }
    return strings;
}

class ListingReader {
public:
    explicit ListingReader(const QString& text) : isMachO_(text.contains("__TEXT,")) {
        static const QRegularExpression microsoft(R"(^\S+\s+PROC\b)", QRegularExpression::MultilineOption);
        static const QRegularExpression att(R"(^\s+[a-z].*%[re][a-z]{2}\b)", QRegularExpression::MultilineOption);
        static const QRegularExpression arm(R"(^\s+[a-z][\w.]*\s+[xw]\d+,)", QRegularExpression::MultilineOption);
        isMicrosoft_ = text.contains(microsoft);
        listing_.syntax = text.contains(att) ? Syntax::Att : text.contains(arm) ? Syntax::Arm : Syntax::Intel;
        for (const QString& line : text.split('\n')) {
            read(line);
        }
        endFunction();
    }

    Listing take() { return std::move(listing_); }

private:
    void read(const QString& line) {
        static const QRegularExpression parts(R"(^\s*(?:("[^"]*"|[^\s:#;/"]+):)?\s*([^\s#;/]*)\s*(.*?)\s*$)");
        static const QRegularExpression armComment(R"(//|;)");
        static const QRegularExpression x86Comment("[#;]");
        if (isMicrosoft_ && readMicrosoftsOwn(line)) {
            return;
        }
        const QRegularExpressionMatch match = parts.match(line);
        if (const QString label = match.captured(1); !label.isEmpty() && !inUnseenSection_) {
            addLabel(label);
        }
        const QString name = match.captured(2);
        const QString rest = match.captured(3);
        if (name.startsWith('.')) {
            readDirective(name, rest);
        } else if (!name.isEmpty() && name[0].isLetter() && !rest.startsWith('=') && !inUnseenSection_) {
            const qsizetype comment = rest.indexOf(listing_.syntax == Syntax::Arm ? armComment : x86Comment);
            listing_.statements.push_back({Statement::Kind::Instruction, name, rest.left(comment).simplified(),
                                           comment < 0 ? QString() : rest.mid(comment).simplified(), file_, line_});
            hasCode_ = true;
        }
    }

    /// False for a label or an instruction.
    bool readMicrosoftsOwn(const QString& line) {
        static const QRegularExpression own(R"(^(?:; File (.*\S)|; (\d+) +:|(\S+)\s+(PROC|ENDP)\b))");
        static const QRegularExpression code(R"(^(?:\S+:|\s+(?!npad)[a-z]))");
        const QRegularExpressionMatch match = own.match(line);
        if (match.hasCaptured(1)) {
            namedFile_ = indexOfFile(match.captured(1));
        } else if (match.hasCaptured(2)) {
            moveTo(namedFile_, match.captured(2).toInt());
        } else if (match.captured(4) == "PROC") {
            addLabel(match.captured(3));
        } else if (match.hasMatch()) {
            endFunction();
        }
        return match.hasMatch() || !open_ || !line.contains(code);
    }

    void readDirective(const QString& name, const QString& operands) {
        static const QRegularExpression unseen(
            R"(debug|__DWARF|except_tab|eh_frame|\.note|\.[xp]data|\.drectve|\.comment|addrsig)");
        static const QRegularExpression data(
            R"(^\.(?:byte|short|value|[hx]?word|long|quad|zero|space|asci[iz]|string)$)");
        const QStringList words = operands.simplified().split(' ');
        if (name == ".section" || name == ".text" || name == ".data" || name == ".bss") {
            inUnseenSection_ = name == ".section" && !operands.contains("text") && operands.contains(unseen);
        } else if ((name == ".file" || name == ".cv_file") && !operands.startsWith('"')) {
            const QStringList strings = stringsIn(operands);
            const bool hasFolder = name == ".file" && strings.size() > 1;
            numberedFiles_[words[0]] =
                indexOfFile(hasFolder ? QDir(strings[0]).filePath(strings[1]) : strings.value(0));
        } else if (name == ".loc" || name == ".cv_loc") {
            const int first = name == ".loc" ? 0 : 1;
            moveTo(numberedFiles_.value(words.value(first), -1), words.value(first + 1).toInt());
        } else if (name == ".cfi_startproc" && (!open_ || hasCode_) && endsWithLabel()) {
            beginFunction(); // A private one, whose name is like that of any other label.
        } else if (name == ".seh_setframe" && open_) {
            open_->hasFramePointer = true;
        } else if (name.contains(data) && !inUnseenSection_) {
            listing_.statements.push_back({Statement::Kind::Data, name, operands.simplified()});
        }
    }

    bool endsWithLabel() const {
        return !listing_.statements.empty() && listing_.statements.back().kind == Statement::Kind::Label;
    }

    /// An intrinsic belongs to the line that uses it.
    void moveTo(int file, int line) {
        if (file < 0 || !isIntrinsicsHeader_[file]) {
            file_ = std::max(file, 0);
            line_ = file < 0 ? 0 : line;
        }
    }

    int indexOfFile(const QString& path) {
        static const QRegularExpression intrinsics(R"((?:intrin|[/\\]arm_\w+)\.h$)");
        std::vector<std::string>& files = listing_.files;
        const auto index = std::ranges::find(files, path.toStdString()) - files.begin();
        if (index == std::ssize(files)) {
            files.push_back(path.toStdString());
            isIntrinsicsHeader_.push_back(path.contains(intrinsics));
        }
        return static_cast<int>(index);
    }

    void addLabel(const QString& name) {
        listing_.statements.push_back({Statement::Kind::Label, name});
        if (!name.startsWith(isMachO_ ? "L" : ".L") && !name.startsWith('$') && !name[0].isDigit()) {
            beginFunction();
        }
    }

    void beginFunction() {
        const int label = static_cast<int>(listing_.statements.size()) - 1;
        endFunction(label);
        open_ = Function{listing_.statements.back().name, label};
        line_ = 0;
    }

    void endFunction(std::optional<int> end = std::nullopt) {
        if (open_ && hasCode_) {
            open_->end = end.value_or(static_cast<int>(listing_.statements.size()));
            listing_.functions.push_back(*open_);
        }
        open_.reset();
        hasCode_ = false;
    }

    Listing listing_;
    bool isMachO_;
    bool isMicrosoft_ = false;
    bool inUnseenSection_ = false;
    /// Begun at the last label that is not local. It is data unless an instruction follows.
    std::optional<Function> open_;
    bool hasCode_ = false;
    QHash<QString, int> numberedFiles_;
    std::vector<bool> isIntrinsicsHeader_;
    int namedFile_ = -1;
    int file_ = 0;
    int line_ = 0;
};

} // namespace

Listing parseListing(std::string_view text) {
    Listing listing = ListingReader(QString::fromUtf8(QByteArrayView(text))).take();
    for (Function& function : listing.functions) {
        function.hasFramePointer |=
            std::any_of(listing.statements.begin() + function.begin, listing.statements.begin() + function.end,
                        [](const Statement& one) {
                            return one.operands == "%rsp, %rbp" || one.operands == "rbp, rsp" ||
                                   ((one.name == "mov" || one.name == "add") && one.operands.startsWith("x29, sp"));
                        });
    }
    return listing;
}

QStringList symbolsIn(const QString& operands) {
    static const QRegularExpression symbol(R"("[^"]*"|(?<![%\w])[\w.$?][\w.$?@]*)");
    static const QRegularExpression relocation("@(?:PLT|GOT[A-Z]*|PAGE|PAGEOFF)$");
    QStringList symbols;
    for (const QRegularExpressionMatch& match : symbol.globalMatch(operands)) {
        symbols << match.captured().remove(relocation);
    }
    return symbols;
}

} // namespace tw::listed
