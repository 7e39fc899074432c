#pragma once

#include "engine/actions/inspect/assembly/assembly.h"

#include <QStringList>

// Private to this folder: a listing, taken apart.
namespace tw::listed {

enum class Syntax { Att, Intel, Arm };

struct Statement {
    enum class Kind { Label, Instruction, Data };

    Kind kind = Kind::Instruction;
    /// The label, the mnemonic or the directive.
    QString name;
    QString operands;
    QString comment;
    int file = 0;
    int line = 0;
};

struct Function {
    QString name;
    /// Positions among the statements. The first is its label.
    int begin = 0;
    int end = 0;
    bool hasFramePointer = false;
};

struct Listing {
    Syntax syntax = Syntax::Att;
    std::vector<Statement> statements;
    std::vector<Function> functions;
    std::vector<std::string> files;
};

Listing parseListing(std::string_view text);

/// The words among operands that may be labels.
QStringList symbolsIn(const QString& operands);

enum class Flow { Onward, Branch, Jump, Call, Leave };

struct Traits {
    Flow flow = Flow::Onward;
    bool isVector = false;
    bool isSpill = false;
    /// Roughly, its operations on 32-bit values. Whatever is no arithmetic counts for a little.
    double work = 0;
};

Traits traitsOf(const Statement& instruction, Syntax syntax, bool hasFramePointer);

struct Loop {
    /// Positions among the statements, ascending.
    std::vector<int> statements;
    bool isInnermost = true;
};

/// `traits` has one for each statement of the listing.
std::vector<Loop> loopsOf(const Listing& listing, const Function& function, const std::vector<Traits>& traits);

} // namespace tw::listed
