#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <cctype>

namespace tw::cli {
namespace {

using Kind = Parameter::Kind;

constexpr const char* overview =
    R"(Tunewright finds the fastest correct version of your own kernel or program, an ONNX model or an operator.
)";

constexpr const char* closingWords = R"(A first run:
  tunewright-cli tune dense:m=128,n=768,k=768 --study dense.tw --time 20s
  tunewright-cli export --study dense.tw --format library --name dense --out dense

Operators (float32):
  matmul:m=,n=,k=[,batch=1]
  dense:m=,n=,k=[,bias=1,act=relu]
  conv2d:h=,w=,ci=,co=,k=[,n=1,stride=1,pad=0,dilation=1,groups=1,bias=1,act=relu]
  attention:queries=,keys=,depth=[,heads=1,batch=1,mask=add]

Exit status: 0 done, 1 the work failed, 2 bad usage or input, 130 interrupted.
`tunewright-cli COMMAND --help` lists a command's options.)";

/// Leaves out CLI11's marks for defaults and repetition, which the help texts put in words.
class PlainFormatter : public CLI::Formatter {
public:
    std::string make_option_opts(const CLI::Option* option) const override {
        const std::string placeholder = option->get_type_size() == 0 ? "" : option->get_type_name();
        return concat(placeholder.empty() ? "" : " ", placeholder, option->get_required() ? " (required)" : "");
    }

    std::string make_option_name(const CLI::Option* option, bool positional) const override {
        return positional ? option->get_name(true) : "--" + join(option->get_lnames(), ", --");
    }
};

void declare(CLI::App& parser, const Parameter& parameter, Arguments& arguments) {
    const std::string& name = parameter.name;
    CLI::Option* option = nullptr;
    if (parameter.kind == Kind::Flag || parameter.kind == Kind::Switch) {
        const std::string names = parameter.kind == Kind::Flag ? name : concat(name, ",!--no-", name.substr(2));
        const auto store = [&arguments, name, kind = parameter.kind](std::int64_t count) {
            if (count > 0 || kind == Kind::Switch) {
                arguments.values[name] = {count > 0 ? "true" : "false"};
            }
        };
        option = parser.add_flag_function(names, store, parameter.help);
    } else {
        const auto store = [&arguments, name](const std::vector<std::string>& values) {
            arguments.values[name] = values;
            return true;
        };
        option = parser.add_option(name, CLI::callback_t(store), parameter.help);
        option->type_name(parameter.placeholder)->required(parameter.kind == Kind::Required);
        option->multi_option_policy(parameter.kind == Kind::Repeated ? CLI::MultiOptionPolicy::TakeAll
                                                                     : CLI::MultiOptionPolicy::TakeLast);
        if (parameter.kind == Kind::Repeated && option->get_positional()) {
            option->expected(1, -1)->allow_extra_args();
        }
    }
    option->group(parameter.group);
}

[[noreturn]] void refuseCommand(const std::vector<Command>& commands, const std::vector<std::string>& words) {
    const auto word = std::ranges::find_if(words, [](const std::string& text) { return text != "--json"; });
    throw InputError("usage", concat(word == words.end() ? "No command is named" : "'" + *word + "' is not a command",
                                     "; use one of ", join(commands, ", ", &Command::name), ", or --help."));
}

/// For an option that is missing, how to write it; otherwise where to read more.
std::string remedyFor(const Command& command, std::string_view mistake) {
    for (const Parameter& parameter : command.parameters) {
        if (parameter.name.starts_with("--") && mistake == parameter.name + " is required") {
            const auto first = static_cast<char>(std::tolower(static_cast<unsigned char>(parameter.help.front())));
            return concat("add ", parameter.name, " ", parameter.placeholder, " (", first, parameter.help.substr(1),
                          ")");
        }
    }
    return concat("see tunewright-cli ", command.name, " --help");
}

} // namespace

ExitStatus runCommandLine(const std::vector<Command>& commands, const std::vector<std::string>& words) {
    const Parameter json{"--json", "", "Print one JSON document on standard output", Kind::Flag};
    Arguments arguments;
    CLI::App parser(overview, "tunewright-cli");
    parser.formatter(std::make_shared<PlainFormatter>());
    parser.get_formatter()->column_width(34);
    parser.get_formatter()->label("SUBCOMMAND", "COMMAND");
    parser.require_subcommand(0, 1);
    parser.allow_windows_style_options(false);
    parser.set_version_flag("--version", "tunewright-cli " TUNEWRIGHT_VERSION, "Print the version and exit");
    declare(parser, json, arguments);
    for (const Command& command : commands) {
        CLI::App* sub = parser.add_subcommand(command.name, command.summary)->group("Commands");
        sub->footer(concat("Example:\n  tunewright-cli ", command.name, " ", command.example));
        for (const Parameter& parameter : command.parameters) {
            declare(*sub, parameter, arguments);
        }
        declare(*sub, json, arguments);
    }
    parser.footer(closingWords);

    const auto chosen = [&] {
        return std::ranges::find_if(commands,
                                    [&](const Command& command) { return parser.got_subcommand(command.name); });
    };
    const bool wantsJson = std::ranges::count(words, "--json") > 0;
    try {
        parser.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
        print(wantsJson ? documentOf({{"help", parser.help()}}) : parser.help());
        return Done;
    } catch (const CLI::CallForVersion& version) {
        print(wantsJson ? documentOf({{"version", TUNEWRIGHT_VERSION}}) : concat(version.what(), "\n"));
        return Done;
    } catch (const CLI::ParseError& error) {
        if (chosen() != commands.end()) {
            throw InputError("usage", concat(error.what(), "; ", remedyFor(*chosen(), error.what()), "."));
        }
    }
    if (chosen() == commands.end()) {
        refuseCommand(commands, words);
    }
    return chosen()->run(arguments);
}

} // namespace tw::cli
