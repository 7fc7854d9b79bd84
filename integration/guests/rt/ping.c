/* SPDX-License-Identifier: BSD-2-Clause */
/* As much of ARP (RFC 826) and ICMP (RFC 792) as it takes to be pinged at 10.0.0.2. */
#include "responders.h"

#define ADDRESS 0x0a000002U

/* Offsets in a frame. Those of ICMP hold only after an IP header without options. */
enum {
	DESTINATION = 0,
	SOURCE = 6,
	TYPE = 12,

	ARP_OPERATION = 20,
	ARP_SENDER = 22, /* A MAC address and then an IP address, as is the next. */
	ARP_TARGET = 32,

	IP_VERSION = 14,
	IP_FRAGMENT = 20,
	IP_PROTOCOL = 23,
	IP_SOURCE = 26,
	IP_DESTINATION = 30,
	ICMP_TYPE = 34,
	ICMP_CHECKSUM = 36,

	SHORTEST = 42, /* Of either kind. */
};

#define TYPE_IP 0x0800
#define TYPE_ARP 0x0806
#define ARP_REQUEST 1
#define ARP_REPLY 2
#define PLAIN_IP_4 0x45
#define FRAGMENT_BITS 0x3fff
#define PROTOCOL_ICMP 1
#define ECHO_REQUEST 8

static uint32_t number(const uint8_t *bytes, size_t size)
{
	uint32_t value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

static void swap(uint8_t *a, uint8_t *b, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t byte = a[i];

		a[i] = b[i];
		b[i] = byte;
	}
}

static bool answer_arp(uint8_t *frame, const uint8_t mac[6])
{
	if (number(frame + ARP_OPERATION, 2) != ARP_REQUEST ||
	    number(frame + ARP_TARGET + 6, 4) != ADDRESS)
		return false;
	frame[ARP_OPERATION + 1] = ARP_REPLY;
	for (size_t i = 0; i < 6; i++)
		frame[ARP_TARGET + i] = mac[i];
	swap(frame + ARP_SENDER, frame + ARP_TARGET, 6 + 4);
	return true;
}

/* Swapping the addresses keeps the IP checksum. ICMP's gains what its type loses. */
static bool answer_echo(uint8_t *frame)
{
	uint32_t checksum = number(frame + ICMP_CHECKSUM, 2) + (ECHO_REQUEST << 8);

	if (frame[IP_VERSION] != PLAIN_IP_4 || (number(frame + IP_FRAGMENT, 2) & FRAGMENT_BITS) ||
	    frame[IP_PROTOCOL] != PROTOCOL_ICMP || number(frame + IP_DESTINATION, 4) != ADDRESS ||
	    frame[ICMP_TYPE] != ECHO_REQUEST)
		return false;
	swap(frame + IP_SOURCE, frame + IP_DESTINATION, 4);
	checksum += checksum >> 16;
	frame[ICMP_TYPE] = 0;
	frame[ICMP_CHECKSUM] = (uint8_t)(checksum >> 8);
	frame[ICMP_CHECKSUM + 1] = (uint8_t)checksum;
	return true;
}

bool ping_answer(uint8_t *frame, size_t size, const uint8_t mac[6])
{
	uint32_t type = size < SHORTEST ? 0 : number(frame + TYPE, 2);

	if (type == TYPE_ARP ? !answer_arp(frame, mac) : type != TYPE_IP || !answer_echo(frame))
		return false;
	for (size_t i = 0; i < 6; i++)
		frame[DESTINATION + i] = mac[i];
	swap(frame + DESTINATION, frame + SOURCE, 6);
	return true;
}
