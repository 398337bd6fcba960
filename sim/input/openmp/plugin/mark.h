/* A program that was compiled with the plugin imports this symbol of the observer's. */
#pragma once

#define PLUGIN_MARK "__tsan_call_operands"
