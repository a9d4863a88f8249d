//! The instruction set ("Dalvik bytecode format").
//!
//! Every byte is an opcode. Besides the published ones there are the unused ones, and those that
//! ART 11 writes when it quickens code, as its verifier tells all of them apart.

use std::fmt;

/// The layout of an instruction: its code units, its registers, and a letter for what else it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Format {
    F10x, F12x, F11n, F11x, F10t,
    F20t, F22x, F21t, F21s, F21h, F21c, F23x, F22b, F22t, F22s, F22c,
    F32x, F30t, F31t, F31i, F31c, F35c, F3rc,
    F45cc, F4rcc,
    F51l,
}

impl Format {
    /// The length in code units.
    #[inline]
    pub const fn units(self) -> u32 {
        use Format::*;
        match self {
            F10x | F12x | F11n | F11x | F10t => 1,
            F20t | F22x | F21t | F21s | F21h | F21c | F23x | F22b | F22t | F22s | F22c => 2,
            F32x | F30t | F31t | F31i | F31c | F35c | F3rc => 3,
            F45cc | F4rcc => 4,
            F51l => 5,
        }
    }
}

/// What an instruction's index stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexKind {
    None,
    String,
    Type,
    Field,
    Method,
    /// A method, with a prototype as a second index.
    MethodAndProto,
    CallSite,
    MethodHandle,
    Proto,
    /// In quickened code only.
    FieldOffset,
    /// In quickened code only.
    VtableOffset,
}

/// Where control goes from an instruction.
#[derive(Clone, Copy)]
enum Flow {
    Next,
    MayThrow,
    Invoke,
    If,
    Switch,
    Goto,
    Return,
    Throw,
    Unused,
}

macro_rules! opcodes {
    ($($byte:literal $variant:ident $mnemonic:literal $format:ident $index:ident $flow:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $($variant = $byte,)*
        }

        impl Opcode {
            #[inline]
            pub const fn from_byte(byte: u8) -> Self {
                match byte {
                    $($byte => Self::$variant,)*
                }
            }

            pub const fn mnemonic(self) -> &'static str {
                const MNEMONICS: &[&str; 256] = &[$($mnemonic,)*];
                MNEMONICS[self as usize]
            }

            #[inline]
            pub const fn format(self) -> Format {
                const FORMATS: &[Format; 256] = &[$(Format::$format,)*];
                FORMATS[self as usize]
            }

            /// The length in code units. A payload, which starts as a `nop` does, is longer.
            #[inline]
            pub const fn units(self) -> u32 {
                const UNITS: &[u8; 256] = &[$(Format::$format.units() as u8,)*];
                UNITS[self as usize] as u32
            }

            #[inline]
            pub const fn index_kind(self) -> IndexKind {
                const KINDS: &[IndexKind; 256] = &[$(IndexKind::$index,)*];
                KINDS[self as usize]
            }

            #[inline]
            const fn flow(self) -> Flow {
                const FLOWS: &[Flow; 256] = &[$(Flow::$flow,)*];
                FLOWS[self as usize]
            }
        }
    };
}

impl Opcode {
    /// Whether the next instruction can follow this one.
    #[inline]
    pub const fn can_continue(self) -> bool {
        matches!(self.flow(), Flow::Next | Flow::MayThrow | Flow::Invoke | Flow::If | Flow::Switch)
    }

    /// An `if` or a `goto`.
    #[inline]
    pub const fn can_branch(self) -> bool {
        matches!(self.flow(), Flow::If | Flow::Goto)
    }

    #[inline]
    pub const fn can_switch(self) -> bool {
        matches!(self.flow(), Flow::Switch)
    }

    #[inline]
    pub const fn can_throw(self) -> bool {
        matches!(self.flow(), Flow::MayThrow | Flow::Invoke | Flow::Throw)
    }

    #[inline]
    pub const fn is_return(self) -> bool {
        matches!(self.flow(), Flow::Return)
    }

    /// Any `invoke-`, with `invoke-custom`.
    #[inline]
    pub const fn is_invoke(self) -> bool {
        matches!(self.flow(), Flow::Invoke)
    }

    #[inline]
    pub const fn is_unused(self) -> bool {
        matches!(self.flow(), Flow::Unused)
    }

    /// Whether only ART itself may write this opcode.
    #[inline]
    pub const fn is_quickened(self) -> bool {
        matches!(self.index_kind(), IndexKind::FieldOffset | IndexKind::VtableOffset)
            || matches!(self, Self::ReturnVoidNoBarrier)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mnemonic().fmt(f)
    }
}

// Byte, variant, mnemonic, format, kind of index, flow.
opcodes! {
    0x00 Nop "nop" F10x None Next,
    0x01 Move "move" F12x None Next,
    0x02 MoveFrom16 "move/from16" F22x None Next,
    0x03 Move16 "move/16" F32x None Next,
    0x04 MoveWide "move-wide" F12x None Next,
    0x05 MoveWideFrom16 "move-wide/from16" F22x None Next,
    0x06 MoveWide16 "move-wide/16" F32x None Next,
    0x07 MoveObject "move-object" F12x None Next,
    0x08 MoveObjectFrom16 "move-object/from16" F22x None Next,
    0x09 MoveObject16 "move-object/16" F32x None Next,
    0x0a MoveResult "move-result" F11x None Next,
    0x0b MoveResultWide "move-result-wide" F11x None Next,
    0x0c MoveResultObject "move-result-object" F11x None Next,
    0x0d MoveException "move-exception" F11x None Next,
    0x0e ReturnVoid "return-void" F10x None Return,
    0x0f Return "return" F11x None Return,
    0x10 ReturnWide "return-wide" F11x None Return,
    0x11 ReturnObject "return-object" F11x None Return,
    0x12 Const4 "const/4" F11n None Next,
    0x13 Const16 "const/16" F21s None Next,
    0x14 Const "const" F31i None Next,
    0x15 ConstHigh16 "const/high16" F21h None Next,
    0x16 ConstWide16 "const-wide/16" F21s None Next,
    0x17 ConstWide32 "const-wide/32" F31i None Next,
    0x18 ConstWide "const-wide" F51l None Next,
    0x19 ConstWideHigh16 "const-wide/high16" F21h None Next,
    0x1a ConstString "const-string" F21c String MayThrow,
    0x1b ConstStringJumbo "const-string/jumbo" F31c String MayThrow,
    0x1c ConstClass "const-class" F21c Type MayThrow,
    0x1d MonitorEnter "monitor-enter" F11x None MayThrow,
    0x1e MonitorExit "monitor-exit" F11x None MayThrow,
    0x1f CheckCast "check-cast" F21c Type MayThrow,
    0x20 InstanceOf "instance-of" F22c Type MayThrow,
    0x21 ArrayLength "array-length" F12x None MayThrow,
    0x22 NewInstance "new-instance" F21c Type MayThrow,
    0x23 NewArray "new-array" F22c Type MayThrow,
    0x24 FilledNewArray "filled-new-array" F35c Type MayThrow,
    0x25 FilledNewArrayRange "filled-new-array/range" F3rc Type MayThrow,
    0x26 FillArrayData "fill-array-data" F31t None MayThrow,
    0x27 Throw "throw" F11x None Throw,
    0x28 Goto "goto" F10t None Goto,
    0x29 Goto16 "goto/16" F20t None Goto,
    0x2a Goto32 "goto/32" F30t None Goto,
    0x2b PackedSwitch "packed-switch" F31t None Switch,
    0x2c SparseSwitch "sparse-switch" F31t None Switch,
    0x2d CmplFloat "cmpl-float" F23x None Next,
    0x2e CmpgFloat "cmpg-float" F23x None Next,
    0x2f CmplDouble "cmpl-double" F23x None Next,
    0x30 CmpgDouble "cmpg-double" F23x None Next,
    0x31 CmpLong "cmp-long" F23x None Next,
    0x32 IfEq "if-eq" F22t None If,
    0x33 IfNe "if-ne" F22t None If,
    0x34 IfLt "if-lt" F22t None If,
    0x35 IfGe "if-ge" F22t None If,
    0x36 IfGt "if-gt" F22t None If,
    0x37 IfLe "if-le" F22t None If,
    0x38 IfEqz "if-eqz" F21t None If,
    0x39 IfNez "if-nez" F21t None If,
    0x3a IfLtz "if-ltz" F21t None If,
    0x3b IfGez "if-gez" F21t None If,
    0x3c IfGtz "if-gtz" F21t None If,
    0x3d IfLez "if-lez" F21t None If,
    0x3e Unused3e "unused-3e" F10x None Unused,
    0x3f Unused3f "unused-3f" F10x None Unused,
    0x40 Unused40 "unused-40" F10x None Unused,
    0x41 Unused41 "unused-41" F10x None Unused,
    0x42 Unused42 "unused-42" F10x None Unused,
    0x43 Unused43 "unused-43" F10x None Unused,
    0x44 Aget "aget" F23x None MayThrow,
    0x45 AgetWide "aget-wide" F23x None MayThrow,
    0x46 AgetObject "aget-object" F23x None MayThrow,
    0x47 AgetBoolean "aget-boolean" F23x None MayThrow,
    0x48 AgetByte "aget-byte" F23x None MayThrow,
    0x49 AgetChar "aget-char" F23x None MayThrow,
    0x4a AgetShort "aget-short" F23x None MayThrow,
    0x4b Aput "aput" F23x None MayThrow,
    0x4c AputWide "aput-wide" F23x None MayThrow,
    0x4d AputObject "aput-object" F23x None MayThrow,
    0x4e AputBoolean "aput-boolean" F23x None MayThrow,
    0x4f AputByte "aput-byte" F23x None MayThrow,
    0x50 AputChar "aput-char" F23x None MayThrow,
    0x51 AputShort "aput-short" F23x None MayThrow,
    0x52 Iget "iget" F22c Field MayThrow,
    0x53 IgetWide "iget-wide" F22c Field MayThrow,
    0x54 IgetObject "iget-object" F22c Field MayThrow,
    0x55 IgetBoolean "iget-boolean" F22c Field MayThrow,
    0x56 IgetByte "iget-byte" F22c Field MayThrow,
    0x57 IgetChar "iget-char" F22c Field MayThrow,
    0x58 IgetShort "iget-short" F22c Field MayThrow,
    0x59 Iput "iput" F22c Field MayThrow,
    0x5a IputWide "iput-wide" F22c Field MayThrow,
    0x5b IputObject "iput-object" F22c Field MayThrow,
    0x5c IputBoolean "iput-boolean" F22c Field MayThrow,
    0x5d IputByte "iput-byte" F22c Field MayThrow,
    0x5e IputChar "iput-char" F22c Field MayThrow,
    0x5f IputShort "iput-short" F22c Field MayThrow,
    0x60 Sget "sget" F21c Field MayThrow,
    0x61 SgetWide "sget-wide" F21c Field MayThrow,
    0x62 SgetObject "sget-object" F21c Field MayThrow,
    0x63 SgetBoolean "sget-boolean" F21c Field MayThrow,
    0x64 SgetByte "sget-byte" F21c Field MayThrow,
    0x65 SgetChar "sget-char" F21c Field MayThrow,
    0x66 SgetShort "sget-short" F21c Field MayThrow,
    0x67 Sput "sput" F21c Field MayThrow,
    0x68 SputWide "sput-wide" F21c Field MayThrow,
    0x69 SputObject "sput-object" F21c Field MayThrow,
    0x6a SputBoolean "sput-boolean" F21c Field MayThrow,
    0x6b SputByte "sput-byte" F21c Field MayThrow,
    0x6c SputChar "sput-char" F21c Field MayThrow,
    0x6d SputShort "sput-short" F21c Field MayThrow,
    0x6e InvokeVirtual "invoke-virtual" F35c Method Invoke,
    0x6f InvokeSuper "invoke-super" F35c Method Invoke,
    0x70 InvokeDirect "invoke-direct" F35c Method Invoke,
    0x71 InvokeStatic "invoke-static" F35c Method Invoke,
    0x72 InvokeInterface "invoke-interface" F35c Method Invoke,
    0x73 ReturnVoidNoBarrier "return-void-no-barrier" F10x None Return,
    0x74 InvokeVirtualRange "invoke-virtual/range" F3rc Method Invoke,
    0x75 InvokeSuperRange "invoke-super/range" F3rc Method Invoke,
    0x76 InvokeDirectRange "invoke-direct/range" F3rc Method Invoke,
    0x77 InvokeStaticRange "invoke-static/range" F3rc Method Invoke,
    0x78 InvokeInterfaceRange "invoke-interface/range" F3rc Method Invoke,
    0x79 Unused79 "unused-79" F10x None Unused,
    0x7a Unused7a "unused-7a" F10x None Unused,
    0x7b NegInt "neg-int" F12x None Next,
    0x7c NotInt "not-int" F12x None Next,
    0x7d NegLong "neg-long" F12x None Next,
    0x7e NotLong "not-long" F12x None Next,
    0x7f NegFloat "neg-float" F12x None Next,
    0x80 NegDouble "neg-double" F12x None Next,
    0x81 IntToLong "int-to-long" F12x None Next,
    0x82 IntToFloat "int-to-float" F12x None Next,
    0x83 IntToDouble "int-to-double" F12x None Next,
    0x84 LongToInt "long-to-int" F12x None Next,
    0x85 LongToFloat "long-to-float" F12x None Next,
    0x86 LongToDouble "long-to-double" F12x None Next,
    0x87 FloatToInt "float-to-int" F12x None Next,
    0x88 FloatToLong "float-to-long" F12x None Next,
    0x89 FloatToDouble "float-to-double" F12x None Next,
    0x8a DoubleToInt "double-to-int" F12x None Next,
    0x8b DoubleToLong "double-to-long" F12x None Next,
    0x8c DoubleToFloat "double-to-float" F12x None Next,
    0x8d IntToByte "int-to-byte" F12x None Next,
    0x8e IntToChar "int-to-char" F12x None Next,
    0x8f IntToShort "int-to-short" F12x None Next,
    0x90 AddInt "add-int" F23x None Next,
    0x91 SubInt "sub-int" F23x None Next,
    0x92 MulInt "mul-int" F23x None Next,
    0x93 DivInt "div-int" F23x None MayThrow,
    0x94 RemInt "rem-int" F23x None MayThrow,
    0x95 AndInt "and-int" F23x None Next,
    0x96 OrInt "or-int" F23x None Next,
    0x97 XorInt "xor-int" F23x None Next,
    0x98 ShlInt "shl-int" F23x None Next,
    0x99 ShrInt "shr-int" F23x None Next,
    0x9a UshrInt "ushr-int" F23x None Next,
    0x9b AddLong "add-long" F23x None Next,
    0x9c SubLong "sub-long" F23x None Next,
    0x9d MulLong "mul-long" F23x None Next,
    0x9e DivLong "div-long" F23x None MayThrow,
    0x9f RemLong "rem-long" F23x None MayThrow,
    0xa0 AndLong "and-long" F23x None Next,
    0xa1 OrLong "or-long" F23x None Next,
    0xa2 XorLong "xor-long" F23x None Next,
    0xa3 ShlLong "shl-long" F23x None Next,
    0xa4 ShrLong "shr-long" F23x None Next,
    0xa5 UshrLong "ushr-long" F23x None Next,
    0xa6 AddFloat "add-float" F23x None Next,
    0xa7 SubFloat "sub-float" F23x None Next,
    0xa8 MulFloat "mul-float" F23x None Next,
    0xa9 DivFloat "div-float" F23x None Next,
    0xaa RemFloat "rem-float" F23x None Next,
    0xab AddDouble "add-double" F23x None Next,
    0xac SubDouble "sub-double" F23x None Next,
    0xad MulDouble "mul-double" F23x None Next,
    0xae DivDouble "div-double" F23x None Next,
    0xaf RemDouble "rem-double" F23x None Next,
    0xb0 AddInt2Addr "add-int/2addr" F12x None Next,
    0xb1 SubInt2Addr "sub-int/2addr" F12x None Next,
    0xb2 MulInt2Addr "mul-int/2addr" F12x None Next,
    0xb3 DivInt2Addr "div-int/2addr" F12x None MayThrow,
    0xb4 RemInt2Addr "rem-int/2addr" F12x None MayThrow,
    0xb5 AndInt2Addr "and-int/2addr" F12x None Next,
    0xb6 OrInt2Addr "or-int/2addr" F12x None Next,
    0xb7 XorInt2Addr "xor-int/2addr" F12x None Next,
    0xb8 ShlInt2Addr "shl-int/2addr" F12x None Next,
    0xb9 ShrInt2Addr "shr-int/2addr" F12x None Next,
    0xba UshrInt2Addr "ushr-int/2addr" F12x None Next,
    0xbb AddLong2Addr "add-long/2addr" F12x None Next,
    0xbc SubLong2Addr "sub-long/2addr" F12x None Next,
    0xbd MulLong2Addr "mul-long/2addr" F12x None Next,
    0xbe DivLong2Addr "div-long/2addr" F12x None MayThrow,
    0xbf RemLong2Addr "rem-long/2addr" F12x None MayThrow,
    0xc0 AndLong2Addr "and-long/2addr" F12x None Next,
    0xc1 OrLong2Addr "or-long/2addr" F12x None Next,
    0xc2 XorLong2Addr "xor-long/2addr" F12x None Next,
    0xc3 ShlLong2Addr "shl-long/2addr" F12x None Next,
    0xc4 ShrLong2Addr "shr-long/2addr" F12x None Next,
    0xc5 UshrLong2Addr "ushr-long/2addr" F12x None Next,
    0xc6 AddFloat2Addr "add-float/2addr" F12x None Next,
    0xc7 SubFloat2Addr "sub-float/2addr" F12x None Next,
    0xc8 MulFloat2Addr "mul-float/2addr" F12x None Next,
    0xc9 DivFloat2Addr "div-float/2addr" F12x None Next,
    0xca RemFloat2Addr "rem-float/2addr" F12x None Next,
    0xcb AddDouble2Addr "add-double/2addr" F12x None Next,
    0xcc SubDouble2Addr "sub-double/2addr" F12x None Next,
    0xcd MulDouble2Addr "mul-double/2addr" F12x None Next,
    0xce DivDouble2Addr "div-double/2addr" F12x None Next,
    0xcf RemDouble2Addr "rem-double/2addr" F12x None Next,
    0xd0 AddIntLit16 "add-int/lit16" F22s None Next,
    0xd1 RsubInt "rsub-int" F22s None Next,
    0xd2 MulIntLit16 "mul-int/lit16" F22s None Next,
    0xd3 DivIntLit16 "div-int/lit16" F22s None MayThrow,
    0xd4 RemIntLit16 "rem-int/lit16" F22s None MayThrow,
    0xd5 AndIntLit16 "and-int/lit16" F22s None Next,
    0xd6 OrIntLit16 "or-int/lit16" F22s None Next,
    0xd7 XorIntLit16 "xor-int/lit16" F22s None Next,
    0xd8 AddIntLit8 "add-int/lit8" F22b None Next,
    0xd9 RsubIntLit8 "rsub-int/lit8" F22b None Next,
    0xda MulIntLit8 "mul-int/lit8" F22b None Next,
    0xdb DivIntLit8 "div-int/lit8" F22b None MayThrow,
    0xdc RemIntLit8 "rem-int/lit8" F22b None MayThrow,
    0xdd AndIntLit8 "and-int/lit8" F22b None Next,
    0xde OrIntLit8 "or-int/lit8" F22b None Next,
    0xdf XorIntLit8 "xor-int/lit8" F22b None Next,
    0xe0 ShlIntLit8 "shl-int/lit8" F22b None Next,
    0xe1 ShrIntLit8 "shr-int/lit8" F22b None Next,
    0xe2 UshrIntLit8 "ushr-int/lit8" F22b None Next,
    0xe3 IgetQuick "iget-quick" F22c FieldOffset MayThrow,
    0xe4 IgetWideQuick "iget-wide-quick" F22c FieldOffset MayThrow,
    0xe5 IgetObjectQuick "iget-object-quick" F22c FieldOffset MayThrow,
    0xe6 IputQuick "iput-quick" F22c FieldOffset MayThrow,
    0xe7 IputWideQuick "iput-wide-quick" F22c FieldOffset MayThrow,
    0xe8 IputObjectQuick "iput-object-quick" F22c FieldOffset MayThrow,
    0xe9 InvokeVirtualQuick "invoke-virtual-quick" F35c VtableOffset Invoke,
    0xea InvokeVirtualRangeQuick "invoke-virtual/range-quick" F3rc VtableOffset Invoke,
    0xeb IputBooleanQuick "iput-boolean-quick" F22c FieldOffset MayThrow,
    0xec IputByteQuick "iput-byte-quick" F22c FieldOffset MayThrow,
    0xed IputCharQuick "iput-char-quick" F22c FieldOffset MayThrow,
    0xee IputShortQuick "iput-short-quick" F22c FieldOffset MayThrow,
    0xef IgetBooleanQuick "iget-boolean-quick" F22c FieldOffset MayThrow,
    0xf0 IgetByteQuick "iget-byte-quick" F22c FieldOffset MayThrow,
    0xf1 IgetCharQuick "iget-char-quick" F22c FieldOffset MayThrow,
    0xf2 IgetShortQuick "iget-short-quick" F22c FieldOffset MayThrow,
    0xf3 UnusedF3 "unused-f3" F10x None Unused,
    0xf4 UnusedF4 "unused-f4" F10x None Unused,
    0xf5 UnusedF5 "unused-f5" F10x None Unused,
    0xf6 UnusedF6 "unused-f6" F10x None Unused,
    0xf7 UnusedF7 "unused-f7" F10x None Unused,
    0xf8 UnusedF8 "unused-f8" F10x None Unused,
    0xf9 UnusedF9 "unused-f9" F10x None Unused,
    0xfa InvokePolymorphic "invoke-polymorphic" F45cc MethodAndProto Invoke,
    0xfb InvokePolymorphicRange "invoke-polymorphic/range" F4rcc MethodAndProto Invoke,
    0xfc InvokeCustom "invoke-custom" F35c CallSite Invoke,
    0xfd InvokeCustomRange "invoke-custom/range" F3rc CallSite Invoke,
    0xfe ConstMethodHandle "const-method-handle" F21c MethodHandle MayThrow,
    0xff ConstMethodType "const-method-type" F21c Proto MayThrow,
}
