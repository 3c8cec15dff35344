#!/bin/sh
echo "(go a b)"
