/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The APLIC's supervisor domain as one partition sees it: its own sources, aimed at its own harts.
 * Foreign bits read as zero and ignore writes, as drivers set up every source.
 *
 * A guest may write any target, so its settings are kept here. The APLIC gets a target only if that
 * is the partition's, and has a source enabled only while it has such a target.
 */
#include "core/virq.h"
#include "drivers/aia/aia.h"

#define MAX_GENMSI_POLLS 1000

/* The partition's source or line of that @number, or NULL. */
static struct hspv_aia_source *find_source(const struct hspv_cpu *cpu,
					   const struct hspv_aia_view *view, uint64_t number)
{
	for (struct hspv_aia_line *line = view->lines; line; line = line->next)
		if (line->virq->source == number)
			return &line->source;
	return hspv_partition_has_source(cpu->partition, number) ? &view->state->sources[number]
								 : NULL;
}

/* The line whose source is @source, or NULL for a device's. */
static struct hspv_aia_line *line_of(const struct hspv_aia_view *view,
				     struct hspv_aia_source *source)
{
	return source == &view->state->sources[source->carrier] ? NULL
								: (struct hspv_aia_line *)source;
}

/* The partition's hart that has the APLIC's hart @index, or NULL. */
static const struct hspv_cpu *hart_at(const struct hspv_cpu *cpu, uint64_t index)
{
	const struct hspv_cpu *own = cpu->guest->cpus;

	while (own && (own->hart->context != index || index == HSPV_NO_CONTEXT))
		own = own->next;
	return own;
}

/*
 * The partition's hart that @target names, or NULL. The APLIC ORs the guest index into an MSI's
 * address, so one past the hart's guest files would reach a neighbour's.
 */
static const struct hspv_cpu *hart_of(const struct hspv_cpu *cpu, uint32_t target)
{
	if (target & HSPV_TARGET_GUEST & ~(cpu->plan->aia->file_size - 1))
		return NULL;
	return hart_at(cpu, target >> HSPV_TARGET_HART_SHIFT);
}

/* Brings the APLIC up to date with @source. With @retarget its target is written too. */
static void update(struct hspv_cpu *cpu, const struct hspv_aia_view *view,
		   struct hspv_aia_source *source, bool retarget)
{
	const struct hspv_cpu *target = hart_of(cpu, source->target);
	bool open = view->enabled && source->enabled && target;
	struct hspv_aia_line *line = line_of(view, source);

	if (source->carrier && target && retarget)
		hspv_aplic_set(cpu, hspv_aplic_target(source->carrier), source->target);
	if (source->carrier)
		hspv_aplic_set(cpu,
			       (open ? HSPV_APLIC_SETIE : HSPV_APLIC_CLRIE) + HSPV_APLIC_NUMBER,
			       source->carrier);
	if (line)
		view->state->line_ops->route(cpu, line, open ? target : NULL);
}

/*
 * Gives a device's source @mode, and returns the mode that it then has. A neighbour that has the
 * setipnum page could raise an edge or a detached source at will, so the source then stays a level.
 */
static uint32_t configure(const struct hspv_cpu *cpu, uint32_t number, uint32_t mode)
{
	bool held = cpu->plan->aia->setipnum_owners & ~(UINT32_C(1) << cpu->hart->owner);

	if (held)
		mode = mode >= HSPV_SOURCE_RISING ? mode | HSPV_SOURCE_HIGH : HSPV_SOURCE_INACTIVE;
	hspv_aplic_set(cpu, hspv_aplic_sourcecfg(number), mode);
	mode = hspv_aplic_get(cpu, hspv_aplic_sourcecfg(number));
	if (mode <= HSPV_SOURCE_LOW && (!held || mode >= HSPV_SOURCE_HIGH))
		return mode;
	hspv_aplic_set(cpu, hspv_aplic_sourcecfg(number), HSPV_SOURCE_INACTIVE);
	return HSPV_SOURCE_INACTIVE;
}

/* Activating a source leaves its target unspecified, so update() writes that again. */
static void set_mode(struct hspv_cpu *cpu, const struct hspv_aia_view *view,
		     struct hspv_aia_source *source, uint32_t value)
{
	uint32_t mode = value & HSPV_SOURCE_LOW;

	/* The domain has no children, and the modes between these two are reserved. */
	if ((value & HSPV_SOURCE_DELEGATED) ||
	    (mode > HSPV_SOURCE_DETACHED && mode < HSPV_SOURCE_RISING))
		mode = HSPV_SOURCE_INACTIVE;
	if (!line_of(view, source))
		mode = configure(cpu, source->carrier, mode);
	else if (source->carrier)
		hspv_aplic_set(cpu, hspv_aplic_sourcecfg(source->carrier),
			       mode ? HSPV_SOURCE_DETACHED : HSPV_SOURCE_INACTIVE);
	source->mode = (uint8_t)mode;
	source->enabled = source->enabled && mode;
	update(cpu, view, source, true);
}

static void access_domaincfg(struct hspv_cpu *cpu, struct hspv_aia_view *view,
			     struct hspv_access *access)
{
	if (access->store && view->enabled != !!(access->value & HSPV_DOMAIN_ENABLED)) {
		view->enabled = !view->enabled;
		for (uint32_t number = 1; number <= cpu->plan->plic.source_count; number++) {
			struct hspv_aia_source *source = find_source(cpu, view, number);

			if (source && source->enabled)
				update(cpu, view, source, false);
		}
	}
	access->value = HSPV_DOMAIN_FIXED | (view->enabled ? HSPV_DOMAIN_ENABLED : 0) |
			(cpu->plan->aia->files ? HSPV_DOMAIN_MSI : 0);
}

/* A source's sourcecfg or its target. False if the source is foreign. */
static bool access_source(struct hspv_cpu *cpu, const struct hspv_aia_view *view,
			  struct hspv_access *access)
{
	struct hspv_aia_source *source = find_source(cpu, view, access->offset % 0x1000 / 4);
	uint32_t fields = cpu->plan->aia->files ? HSPV_TARGET_GUEST | HSPV_TARGET_IDENTITY
						: HSPV_TARGET_PRIORITY;

	if (!source)
		return false;
	if (access->offset < HSPV_APLIC_GENMSI) {
		if (access->store)
			set_mode(cpu, view, source, (uint32_t)access->value);
		access->value = source->mode;
	} else if (access->store) {
		source->target =
			(uint32_t)access->value & (UINT32_MAX << HSPV_TARGET_HART_SHIFT | fields);
		update(cpu, view, source, true);
	} else if (source->mode && source->carrier && hart_of(cpu, source->target)) {
		/* The APLIC keeps only the bits that it implements, which drivers probe. */
		access->value = hspv_aplic_get(cpu, hspv_aplic_target(source->carrier));
	} else {
		access->value = source->mode ? source->target : 0;
	}
	return true;
}

/* Reads the bit of @source in the words at @bits, or stores a 1 to it. */
static bool access_bit(struct hspv_cpu *cpu, const struct hspv_aia_view *view,
		       struct hspv_aia_source *source, uint64_t bits, bool store)
{
	struct hspv_aia_line *line = line_of(view, source);

	if (!source->mode)
		return false;
	if (bits >= HSPV_APLIC_SETIE) {
		if (store) {
			source->enabled = bits == HSPV_APLIC_SETIE;
			update(cpu, view, source, false);
		}
		return source->enabled && bits == HSPV_APLIC_SETIE;
	}
	if (line)
		return view->state->line_ops->access(cpu, line, bits, store);
	if (store)
		hspv_aplic_set(cpu, bits + HSPV_APLIC_NUMBER, source->carrier);
	return !store &&
	       (hspv_aplic_get(cpu, bits + source->carrier / 32 * 4) >> source->carrier % 32 & 1);
}

/* A register that takes a source's @number. False for a load, or a foreign source. */
static bool access_number(struct hspv_cpu *cpu, const struct hspv_aia_view *view, uint64_t bits,
			  uint64_t number, bool store)
{
	struct hspv_aia_source *source = store ? find_source(cpu, view, number) : NULL;

	if (source)
		(void)access_bit(cpu, view, source, bits, true);
	return source;
}

/* The pending and enable bits, by word or by number. False if none is the partition's. */
static bool access_bits(struct hspv_cpu *cpu, const struct hspv_aia_view *view,
			struct hspv_access *access)
{
	uint64_t within = access->offset % 0x100, bits = access->offset - within, value = 0;
	bool any = false;

	if (within == HSPV_APLIC_NUMBER)
		return access_number(cpu, view, bits, access->value, access->store);
	for (unsigned int bit = 0; bit < 32; bit++) {
		struct hspv_aia_source *source = find_source(cpu, view, 8 * within + bit);

		any = any || source;
		if (source && (!access->store || (access->value >> bit & 1)))
			value |= (uint64_t)access_bit(cpu, view, source, bits, access->store)
				 << bit;
	}
	access->value = value;
	return any;
}

/*
 * A driver uses genmsi to learn that the APLIC's earlier MSIs have arrived, so the APLIC itself
 * must send it. All partitions share the register, and it is free again when this returns.
 */
static bool access_genmsi(struct hspv_cpu *cpu, struct hspv_aia_view *view,
			  struct hspv_access *access)
{
	uint32_t message = (uint32_t)access->value &
			   (UINT32_MAX << HSPV_TARGET_HART_SHIFT | HSPV_TARGET_IDENTITY);

	if (!cpu->plan->aia->files || (access->store && !hart_of(cpu, message)))
		return false;
	if (access->store) {
		view->genmsi = message;
		hspv_lock(&view->state->genmsi);
		hspv_aplic_set(cpu, HSPV_APLIC_GENMSI, message);
		for (int polls = 0; polls < MAX_GENMSI_POLLS; polls++)
			if (!(hspv_aplic_get(cpu, HSPV_APLIC_GENMSI) & HSPV_GENMSI_BUSY))
				break;
		hspv_unlock(&view->state->genmsi);
	}
	access->value = view->genmsi;
	return true;
}

/* The registers below the IDCs, under the view's lock. False for one that the partition lacks. */
static bool access_domain(struct hspv_cpu *cpu, struct hspv_aia_view *view,
			  struct hspv_access *access)
{
	uint64_t offset = access->offset;

	if (offset >= HSPV_APLIC_SETIP && offset < HSPV_APLIC_SETIPNUM_LE)
		return access_bits(cpu, view, access);
	if (offset == HSPV_APLIC_SETIPNUM_LE)
		return access_number(cpu, view, HSPV_APLIC_SETIP, access->value, access->store);
	if (offset == HSPV_APLIC_SETIPNUM_BE) {
		/* No source's number has more than two bytes. */
		uint64_t number = access->value >> 24 | (access->value >> 8 & 0xff00);

		return access_number(cpu, view, HSPV_APLIC_SETIP, number,
				     access->store && !(access->value & 0xffff));
	}
	if (offset == HSPV_APLIC_GENMSI)
		return access_genmsi(cpu, view, access);
	if (offset == HSPV_APLIC_DOMAINCFG) {
		access_domaincfg(cpu, view, access);
		return true;
	}
	return (offset < 0x1000 || offset > HSPV_APLIC_GENMSI) && access_source(cpu, view, access);
}

/* An IDC is wholly its hart's, so this needs no lock. A line's carrier may have another number. */
static enum hspv_access_result access_idc(struct hspv_cpu *cpu, const struct hspv_aia_view *view,
					  struct hspv_access *access)
{
	enum hspv_access_result result;

	if (cpu->plan->aia->files ||
	    !hart_at(cpu, (access->offset - HSPV_APLIC_IDCS) / HSPV_IDC_SIZE))
		return hspv_mmio_ignore(cpu, access);
	result = hspv_mmio_pass(cpu, access);
	if (access->store || access->offset % HSPV_IDC_SIZE < HSPV_IDC_TOPI)
		return result;
	for (const struct hspv_aia_line *line = view->lines; line; line = line->next) {
		if (access->value >> HSPV_TOPI_SHIFT == line->source.carrier) {
			access->value &= HSPV_TARGET_PRIORITY;
			access->value |= (uint64_t)line->virq->source << HSPV_TOPI_SHIFT;
			break;
		}
	}
	return result;
}

enum hspv_access_result hspv_aplic_access(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_aia_view *view = access->state;
	bool own;

	if (access->width != 4)
		return HSPV_ACCESS_DENIED;
	if (access->offset >= HSPV_APLIC_IDCS)
		return access_idc(cpu, view, access);
	hspv_lock(&view->lock);
	own = access_domain(cpu, view, access);
	hspv_unlock(&view->lock);
	return own ? HSPV_ACCESS_DONE : hspv_mmio_ignore(cpu, access);
}

/* The partition's other harts are stopped, so this takes no lock. */
void hspv_aplic_reset_view(struct hspv_cpu *cpu, struct hspv_aia_view *view)
{
	view->enabled = false;
	view->genmsi = 0;
	for (uint32_t number = 1; number <= cpu->plan->plic.source_count; number++) {
		struct hspv_aia_source *source = find_source(cpu, view, number);

		if (!source)
			continue;
		source->target = 0;
		set_mode(cpu, view, source, HSPV_SOURCE_INACTIVE);
	}
	for (const struct hspv_cpu *own = cpu->guest->cpus; own; own = own->next) {
		uint64_t idc = hspv_aplic_idc(own->hart->context);

		if (cpu->plan->aia->files || own->hart->context == HSPV_NO_CONTEXT)
			continue;
		hspv_aplic_set(cpu, idc + HSPV_IDC_DELIVERY, 0);
		hspv_aplic_set(cpu, idc + HSPV_IDC_FORCE, 0);
		hspv_aplic_set(cpu, idc + HSPV_IDC_THRESHOLD, 0);
	}
}
