//! Every limit on input. Each is far above anything real; docs/limits.md lists them for users.

/// The most bytes that one class file, manifest or other entry may inflate to.
pub const MAX_ENTRY_BYTES: u64 = 64 << 20;

/// How many times its own size an archive's code and metadata may inflate to, with those of the
/// archives inside it. Class files shrink to about a third.
pub const MAX_INFLATION: u64 = 16;

/// The bytes that they may inflate to on top of that.
pub const FREE_INFLATED_BYTES: u64 = 256 << 20;

/// The most entries in one jar or folder.
pub const MAX_ENTRIES: usize = 4_000_000;

/// The most signature blocks that are read in one jar.
pub const MAX_SIGNATURE_BLOCKS: usize = 256;

/// The most signers, and certificates, that are read in one signature block.
pub const MAX_SIGNERS: usize = 64;

/// How deep folders may nest below a class-path entry.
pub const MAX_FOLDER_DEPTH: usize = 128;

/// The most jars and folders on one loader's path, with those that manifests add.
pub const MAX_PATH_ENTRIES: usize = 50_000;

/// How deep the `${…}` in a launcher's setting may nest, and how many it may lead to in all.
pub const MAX_PLACEHOLDER_DEPTH: usize = 32;
pub const MAX_PLACEHOLDERS: usize = 1_000;

/// The most bytes in an argument file or a `loaders.toml`.
pub const MAX_DESCRIPTION_BYTES: u64 = 16 << 20;

/// The most bytes in a baseline or a project file.
pub const MAX_BASELINE_BYTES: u64 = 64 << 20;

/// The most bytes in a log.
pub const MAX_LOG_BYTES: u64 = 1 << 30;

/// The most bytes that are read of one line of a log.
pub const MAX_LOG_LINE_BYTES: usize = 256 << 10;

/// The most different errors that are explained in one log.
pub const MAX_EXPLANATIONS: usize = 100;

/// The most loaders in a `loaders.toml`.
pub const MAX_LOADERS: usize = 1_000;

/// The most bundles in a folder of `--osgi`.
pub const MAX_BUNDLES: usize = 5_000;

/// The most bytes that the dex files of one program may inflate to, together.
pub const MAX_DEX_BYTES: u64 = 2 << 30;

/// The most bytes that the method descriptors in one dex file or container take when spelled out.
pub const MAX_DESCRIPTOR_BYTES: usize = 64 << 20;

/// The most bytes that one dex file's members, supertypes and constants name, counting every use.
pub const MAX_DEX_NAME_BYTES: usize = 256 << 20;

/// How deep arrays and annotations may nest in a dex file's encoded value, or in a class file's annotation.
pub const MAX_VALUE_DEPTH: u32 = 256;

/// The most dex files in one container.
pub const MAX_CONTAINER_MEMBERS: usize = 256;

/// The most code units and jump targets compared between two dex classes. Past it, they differ.
pub const MAX_COMPARISON_STEPS: u32 = 16_000_000;

/// The most bytes in an `AndroidManifest.xml`.
pub const MAX_APP_MANIFEST_BYTES: u64 = 8 << 20;

/// The most bytes in a name in an `AndroidManifest.xml`.
pub const MAX_MANIFEST_NAME_BYTES: usize = 2048;

/// The most bytes in one XML file among an app's resources.
pub const MAX_RESOURCE_XML_BYTES: u64 = 8 << 20;

/// The most bytes that reading one app's resources may take: its tables, its XML files, and what
/// is kept of them.
pub const MAX_RESOURCE_BYTES: usize = 512 << 20;

/// The most references that are followed from a resource to its value, as on a device.
pub const MAX_RESOURCE_REFERENCES: usize = 20;

/// The most bytes in an SDK's `api-versions.xml`, and how deep its elements may nest.
pub const MAX_API_HISTORY_BYTES: u64 = 64 << 20;
pub const MAX_API_HISTORY_DEPTH: usize = 64;

/// The most bytes in one native library, and in all those of an APK or a bundle.
pub const MAX_LIBRARY_BYTES: u64 = 256 << 20;
pub const MAX_NATIVE_BYTES: u64 = 2 << 30;

/// The most bytes that the JNI names in one native library take together.
pub const MAX_JNI_NAME_BYTES: usize = 16 << 20;

/// The longest string that is searched for in a native library. A longer one counts as found.
pub const MAX_SEARCHED_STRING_BYTES: usize = 256;

/// The most bytes in a mapping file.
pub const MAX_MAPPING_BYTES: u64 = 2 << 30;

/// How deep Spring's imports, nested conditions, placeholders and YAML nodes are followed.
pub const MAX_SPRING_DEPTH: usize = 100;

/// The most bytes of keys and values that one of Spring's YAML files may spell out.
pub const MAX_SPRING_YAML_BYTES: usize = 16 << 20;

/// The most bytes in a configuration file that is searched for the names of classes.
pub const MAX_SEARCHED_RESOURCE_BYTES: u64 = 256 << 10;

/// The most fixes that are tried in one check.
pub const MAX_FIX_TRIALS: usize = 16;

/// The most classes that those trials may link, together, unless the user asks for them.
pub const QUICK_FIX_CLASSES: usize = 100_000;

/// The most jars beside the inputs that are searched for an absent class.
pub const MAX_NEIGHBOUR_JARS: usize = 1_000;

/// The longest chain of supertypes above one class.
pub const MAX_HIERARCHY_DEPTH: usize = 1_000;

/// The most steps that a check may take, however small the program.
pub const MAX_CHECK_STEPS: u64 = 1_500_000_000;

/// How many more it may take for each class.
pub const MAX_CHECK_STEPS_PER_CLASS: u64 = 20_000;

/// The most type slots that a verifier may copy, compare or merge for one class.
pub const MAX_VERIFIER_STEPS: u64 = 500_000_000;

/// The most type slots that a verifier may hold for the frames of one method.
pub const MAX_VERIFIER_SLOTS: usize = 32_000_000;

/// The most class names that a verifier tells apart for one class.
pub const MAX_VERIFIER_NAMES: usize = 1 << 18;

/// The most classes, arrays and allocation sites that one dex class's code may speak of.
pub const MAX_VERIFIER_TYPES: usize = 1 << 17;

/// The stack of a thread that links classes: enough for `MAX_HIERARCHY_DEPTH` nested loads.
pub const LINKER_STACK_BYTES: usize = 32 << 20;

/// The most work that lowering one method may take, in instructions and rows of handlers. Only
/// subroutines that are copied over and over come near it.
pub const MAX_LOWERING_STEPS: usize = 4_000_000;

/// The most work that following the values of one method may take. Past it, all of the method's
/// code counts as reached.
pub const MAX_EVALUATION_STEPS: usize = 8_000_000;

/// Through how many methods, those nearest the entry points, every value is followed. Beyond them,
/// only the answers of probes are.
pub const MAX_METHODS_FOLLOWED: usize = 40_000;

/// On Android, how many calls and other uses are searched for the test of `SDK_INT` that guards a
/// method which the entry points do not reach.
pub const MAX_CAUSES_SURVEYED: usize = 250;

/// Through how many nested calls and initializers a value is followed.
pub const MAX_EVALUATION_DEPTH: usize = 200;

/// How many instructions a method's evaluations with known arguments may have together.
pub const MAX_INSTRUCTIONS_IN_CONTEXTS: u32 = 1_000;
