#!/usr/bin/env bash
# Compiles one file of LLVM with precompiled headers, which LLVM 19's own build does not use.
# It runs in LLVM's build folder, and gets the compiler's command, which ends in "-MD ... -c SOURCE".
set -euo pipefail

headers=(ADT/{APFloat,APInt,ArrayRef,BitVector,DenseMap,DenseSet,MapVector,STLExtras,SetVector,SmallPtrSet,SmallSet}
    ADT/{SmallString,Statistic,StringExtras,StringMap,StringSet,StringSwitch,Twine} TargetParser/Triple
    Support/{BinaryStreamReader,CommandLine,Endian,Error,FileSystem,FormatVariadic,MemoryBuffer,Path,raw_ostream})
ir=(IR/{Constants,DataLayout,DebugInfo,DiagnosticInfo,Dominators,IRBuilder,IntrinsicInst,Module,PassManager,PatternMatch}
    Analysis/{AliasAnalysis,AssumptionCache,LoopInfo,OptimizationRemarkEmitter,ScalarEvolution,TargetLibraryInfo}
    Analysis/{TargetTransformInfo,ValueTracking} Pass)
codegen=(CodeGen/{LiveIntervals,MachineFrameInfo,MachineFunctionPass,MachineInstrBuilder,MachineModuleInfo,Passes}
    CodeGen/{MachineRegisterInfo,SelectionDAG,TargetInstrInfo,TargetLowering,TargetSubtargetInfo} Target/TargetMachine
    MC/{MCAsmInfo,MCContext,MCStreamer})

case ${!#} in
*/lib/Support/* | */lib/Demangle/* | */utils/*) exec "$@" ;;
*/lib/CodeGen/* | */lib/Target/*) kind=codegen headers+=("${ir[@]}" "${codegen[@]}") ;;
*/lib/IR/* | */lib/Analysis/* | */lib/Transforms/* | */lib/Passes/* | */lib/LTO/* | */lib/Bitcode/*)
    kind=ir headers+=("${ir[@]}")
    ;;
*) kind=support ;;
esac

flags=()
for word in "$@"; do
    [[ $word == -MD ]] && break
    flags+=("$word")
done
(
    flock 9
    if [[ ! -e $kind.pch ]]; then
        printf '#include "llvm/%s.h"\n' "${headers[@]}" >"$kind.h"
        "${flags[@]}" -fpch-instantiate-templates -x c++-header "$kind.h" -o "$kind.pch"
    fi
) 9>"$kind.lock"

# A few files define names that these headers also have.
"$@" -include-pch "$kind.pch" 2>/dev/null || "$@"
