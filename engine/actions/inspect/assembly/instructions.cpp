#include "engine/actions/inspect/assembly/listing.h"

#include <QRegularExpression>

#include <algorithm>

namespace tw::listed {
namespace {

/// So that among loops that only move values, the one that moves most wins.
constexpr double workOfOthers = 1.0 / 64;

double workOf(int lanes, bool isArithmetic, bool isFused) {
    return lanes * (isFused ? 2 : isArithmetic ? 1 : workOfOthers);
}

Traits x86TraitsOf(const Statement& instruction, bool hasFramePointer) {
    static const QRegularExpression scalar(
        R"(^(?!v?p|vbroadcast).*s[sdh]$|cvt.*(?:s[sdh]2|2s[sdh])|^v?mov[dqw]$|^v?p(?:extr|insr))");
    // Scalar code too copies, clears and negates whole registers.
    static const QRegularExpression copyOrMask(R"(^v?(?:mov[au]p[sd]|movdq[au]|pxor|(?:xor|andn?|or)p[sd])$)");
    static const QRegularExpression fused(R"(^v(?:fn?m(?:add|sub)|p?dp)|^v?pmadd)");
    static const QRegularExpression arithmetic(R"(^v?p?(?:add|sub|mul|div|sqrt|rsqrt|rcp|min|max|avg|sad|abs|hadd))");
    static const QRegularExpression ofStackPointer(R"(\(%rsp\)|\[rsp(?:\s*[-+]\s*\d+)?\]|\w\$\w*\[rbp\]|tv\d+\[rbp\])");
    static const QRegularExpression ofFramePointer(R"(\(%rbp\)|\[rbp(?:\s*[-+]\s*\d+)?\])");
    const QString& operands = instruction.operands;
    const bool isPrefixed = instruction.name == "rep" || instruction.name == "notrack";
    const QString name = isPrefixed ? operands.section(' ', 0, 0) : instruction.name;

    Traits traits;
    traits.flow = name.startsWith("ret") || name == "ud2" ? Flow::Leave
                  : name.startsWith("call")               ? Flow::Call
                  : name.startsWith("jmp")                ? Flow::Jump
                  : name.startsWith('j')                  ? Flow::Branch
                                                          : Flow::Onward;
    const int lanes = operands.contains("zmm") ? 16 : operands.contains("ymm") ? 8 : operands.contains("xmm") ? 4 : 0;
    const bool usesMemory = operands.contains('(') || operands.contains('[');
    const bool mayServeScalars = name.contains(copyOrMask) && (!usesMemory || operands.contains("rip"));
    traits.isVector =
        traits.flow == Flow::Onward && (lanes > 4 || (lanes == 4 && !name.contains(scalar) && !mayServeScalars));
    traits.isSpill = !name.startsWith("lea") &&
                     (operands.contains(ofStackPointer) || (hasFramePointer && operands.contains(ofFramePointer)));
    traits.work = workOf(traits.isVector ? lanes : 1, lanes > 0 && name.contains(arithmetic), name.contains(fused));
    return traits;
}

Traits armTraitsOf(const Statement& instruction, bool hasFramePointer) {
    static const QRegularExpression branch(
        R"(^(?:b\.?(?:eq|ne|[cv][sc]|h[is]|l[ost]|le|g[et]|mi|pl)|b\.\w+|[ct]bn?z)$)");
    // Apple's syntax puts the arrangement on the mnemonic.
    static const QRegularExpression wide(R"(\.(?:16b|8h|4s|2d)\b|\bq\d+\b|\bz\d+\b)");
    static const QRegularExpression narrow(R"(\.(?:8b|4h|2s)\b)");
    static const QRegularExpression copyOrClear(R"(^movi?(?:\.\w+)?$)");
    static const QRegularExpression fused(R"(^(?:fml[as]|fn?m(?:add|sub)|[su]?ml[as]l?2?|[su]dot|[su]mmla|bfdot)\b)");
    static const QRegularExpression ofFloats(R"(^f(?:add|sub|n?mul|div|sqrt|min|max|abd))");
    static const QRegularExpression ofIntegers(R"(^[su]?q?(?:add|sub|mul|min|max|ab[ad]))");
    static const QRegularExpression ofStackPointer(R"(\[sp(?:, ?#?-?\w+)?\])");
    static const QRegularExpression ofFramePointer(R"(\[x29(?:, ?#?-?\d+)?\])");
    // These stand where x86 has push and pop.
    static const QRegularExpression savesRegisters(R"(^(?:x(?:19|2\d|30)|d(?:[89]|1[0-5])), [xd]\d+, \[|\]!|\], )");
    const QString& name = instruction.name;
    const QString& operands = instruction.operands;

    Traits traits;
    traits.flow = name.startsWith("ret") || name == "brk" ? Flow::Leave
                  : name == "bl" || name == "blr"         ? Flow::Call
                  : name == "b" || name == "br"           ? Flow::Jump
                  : name.contains(branch)                 ? Flow::Branch
                                                          : Flow::Onward;
    const QString whole = name + ' ' + operands;
    const int lanes = whole.contains(wide) ? 4 : whole.contains(narrow) ? 2 : 1;
    traits.isVector = lanes > 1 && traits.flow == Flow::Onward && !name.contains(copyOrClear);
    traits.isSpill = (operands.contains(ofStackPointer) || (hasFramePointer && operands.contains(ofFramePointer))) &&
                     !operands.contains(savesRegisters);
    traits.work =
        workOf(lanes, name.contains(ofFloats) || (lanes > 1 && name.contains(ofIntegers)), name.contains(fused));
    return traits;
}

} // namespace

Traits traitsOf(const Statement& instruction, Syntax syntax, bool hasFramePointer) {
    return syntax == Syntax::Arm ? armTraitsOf(instruction, hasFramePointer)
                                 : x86TraitsOf(instruction, hasFramePointer);
}

} // namespace tw::listed
