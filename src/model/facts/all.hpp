#pragma once

#include "model/facts/command.hpp"
#include "model/facts/driver.hpp"
#include "model/facts/fact_set.hpp"
#include "model/facts/kernel.hpp"
#include "model/facts/machine.hpp"
#include "model/facts/node.hpp"
#include "model/facts/python.hpp"
#include "model/facts/request.hpp"
#include "model/facts/settings.hpp"
#include "model/facts/test_kernel.hpp"
#include "model/facts/toolkit.hpp"
#include "model/facts/windows.hpp"
